# A transport's sources.am adds the flags of its own library to these two.
transport_cflags =
transport_libs =

AM_CPPFLAGS = -I$(srcdir)/src $(CLI11_CFLAGS) $(FMT_CFLAGS) $(JSON_CFLAGS) $(HWLOC_CFLAGS) \
	$(HWY_CFLAGS) $(transport_cflags) $(MPI_CFLAGS) $(PMIX_CFLAGS) $(CRYPTO_CFLAGS) $(NVTX_CFLAGS) \
	-DPERFTEST_MODULE_FOLDER='"$(MODULE_FOLDER)"'
# -fno-plt takes one jump out of every call that a timed loop makes into a transport.
AM_CXXFLAGS = -pthread -fno-plt $(WARNING_CXXFLAGS)

bin_PROGRAMS = perftest
perftest_SOURCES = src/main.cc
perftest_LDADD = libperftest.a $(transport_libs) $(MPI_LIBS) $(PMIX_LIBS) $(HWY_LIBS) $(HWLOC_LIBS) $(FMT_LIBS) \
	$(CLI11_LIBS) $(CRYPTO_LIBS) $(ICONV_LIBS) -ldl

noinst_LIBRARIES = libperftest.a
include src/sources.am

# The suites are compiled in, so that the program needs no data files.
suites = contrib/suites/quick.cfg contrib/suites/device.cfg contrib/suites/cco.cfg \
	contrib/suites/shmem.cfg contrib/suites/node.cfg contrib/suites/gpu-node.cfg \
	contrib/suites/collectives.cfg contrib/suites/accept.cfg
suites_users = src/cli/suites.$(OBJEXT) unity/UnifiedSource-src_rest.$(OBJEXT)
$(suites_users): suites.inc
CLEANFILES = suites.inc
suites.inc: $(suites) Makefile.am
	$(AM_V_GEN)for suite in $(suites); do \
	  printf 'Suite{"%s", R"suite(' "$$(basename $$suite .cfg)" && \
	  cat $(srcdir)/$$suite && echo ')suite"},' || exit 1; \
	done >$@.tmp && mv $@.tmp $@

include src/modules.am
include test/cuda_double/sources.am

# The program writes these from its option table.
completiondir = $(datadir)/bash-completion/completions
if CAN_RUN_PROGRAM
nodist_man_MANS = perftest.1
nodist_completion_DATA = completion/perftest
endif
CLEANFILES += perftest.1 completion/perftest
perftest.1: perftest$(EXEEXT)
	$(AM_V_GEN)$(EMULATOR) ./perftest --man-page >$@.tmp && mv $@.tmp $@
completion/perftest: perftest$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(EMULATOR) ./perftest --bash-completion >$@.tmp && mv $@.tmp $@

# Links under the names of the tools that --as stands in for. They have a folder of their own, so
# that they take those tools' place only for whoever puts it into PATH.
toolsdir = $(libexecdir)/perftest/tools
install-links: install-exec
	$(MKDIR_P) "$(DESTDIR)$(toolsdir)"
	names=$$($(EMULATOR) ./perftest --as list) && for name in $$names; do \
	  ln -sfr "$(DESTDIR)$(bindir)/perftest$(EXEEXT)" "$(DESTDIR)$(toolsdir)/$$name" || exit 1; \
	done
uninstall-local:
	if test -d "$(DESTDIR)$(toolsdir)"; then find "$(DESTDIR)$(toolsdir)" -type l -delete; fi

doc_DATA = LICENSE $(wildcard $(srcdir)/docs/*)

if HAVE_TESTS
include test/sources.am
else
check-local:
	@echo "The tests need GoogleTest, RapidCheck and Valijson: contrib/install-deps test" >&2; exit 1
endif

.PHONY: install-links test-programs print-flags

# Builds the tests without running them.
test-programs: $(check_PROGRAMS)

# For contrib/lint, which compiles from another folder.
print-flags:
	@printf '%s ' -std=c++20 -I$(abs_builddir) -I$(abs_builddir)/src -I$(abs_srcdir)/src $(AM_CPPFLAGS) $(test_cppflags) \
	  $(CUDA_CFLAGS)

EXTRA_DIST = autogen.sh LICENSE README.md CONTRIBUTING.md environment.yml contrib docs src test

# Those folders go in whole, but not what a build in the source tree has left in them.
dist-hook:
	chmod -R u+w $(distdir) && cd $(distdir) && rm -f $(test_programs) src/config.h src/stamp-h1 && \
	  find src test \( -name '*.[oad]' -o -name '*.so' -o -name .deps -o -name .dirstamp \
	    -o -name '*.log' -o -name '*.trs' -o -name '*~' \) -prune -exec rm -rf {} +

clean-local:
	rm -f unity/*.cc fuzz-* test/support/parsers.o
