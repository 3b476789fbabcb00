# Cross-builds for aarch64 and tests under qemu-user. `./dev aarch64` uses it, after putting the
# libraries into the build folder with scripts/fetch-aarch64-libraries.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

# CMake's own trial builds read this file too, in folders of their own.
get_property(is_trial GLOBAL PROPERTY IN_TRY_COMPILE)
if(is_trial)
  return()
endif()

set(libraries "${CMAKE_BINARY_DIR}/libraries")
set(CMAKE_FIND_ROOT_PATH "${libraries}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_C_FLAGS_INIT "-isystem \"${libraries}/usr/include\"")
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${libraries}")
set(ENV{PKG_CONFIG_LIBDIR} "${libraries}/usr/lib/aarch64-linux-gnu/pkgconfig")

set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu -E
    "LD_LIBRARY_PATH=${libraries}/usr/lib/aarch64-linux-gnu:${libraries}/lib/aarch64-linux-gnu")
