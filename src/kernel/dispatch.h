// Turns a run-time level or command into a template argument.
//
//   PERF_SWITCH_LEVEL(job.level, kLevel, return launch<kLevel>(job));
//
// The statement is compiled once for each entry of the list in core/axes.h, with the named constant
// set to that entry. The two switches nest.
#pragma once

#include "core/axes.h"

#define PERF_SWITCH_CASE(entry, Type, constant, ...) \
  case Type::entry: {                                \
    constexpr Type constant = Type::entry;           \
    __VA_ARGS__;                                     \
  } break;

#define PERF_SWITCH_LEVEL(level, constant, ...) \
  switch (level) { PERF_LEVELS(PERF_SWITCH_CASE, ::perftest::Level, constant, __VA_ARGS__) }

#define PERF_SWITCH_CMD(command, constant, ...) \
  switch (command) { PERF_COMMANDS(PERF_SWITCH_CASE, ::perftest::Command, constant, __VA_ARGS__) }
