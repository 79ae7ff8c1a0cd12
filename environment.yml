# All that a build needs, from conda-forge and with no root rights. docs/install.md has the steps.
name: perftest
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - make
  - autoconf
  - automake
  - pkg-config
  - cli11
  - fmt
  - nlohmann_json
  - libhwloc
  - libxml2-devel  # for hwloc.pc
  - libhwy
  - libboost-headers
  - openssl
  - ucx
  - openmpi
