# Installs the shared libraries that `programs` and `plugins` load, with their licences and a note
# of the oldest glibc that runs them. glibc itself is the system's, and so is MPI.
cmake_policy(VERSION 3.18)
set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
set(notes_dir "${prefix}/share/doc/moeflow/bundled")
file(MAKE_DIRECTORY "${prefix}/${bundle_dir}" "${notes_dir}")

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} MODULES ${plugins}
     RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so")

# One search for all, since each reads the lists of every package.
set(patterns ${libraries})
list(TRANSFORM patterns REPLACE "^.*/" "/*-linux-gnu/")
execute_process(COMMAND dpkg-query --search ${patterns} OUTPUT_VARIABLE owners ERROR_QUIET)

# Copies the licence of a Debian package's library, and gives "package version".
function(credit library result)
  get_filename_component(name "${library}" NAME)
  string(REGEX REPLACE "[+.]" "\\\\\\0" pattern "${name}")
  string(REGEX MATCH "[^\n]*-linux-gnu/${pattern}\n" owner "${owners}")
  string(REGEX MATCH "^[^ ]+[^: ]" owner "${owner}")
  string(REGEX REPLACE ":.*" "" package "${owner}")
  set(${result} "" PARENT_SCOPE)
  if(package AND EXISTS "/usr/share/doc/${package}/copyright")
    configure_file("/usr/share/doc/${package}/copyright" "${notes_dir}/${package}.copyright" COPYONLY)
    execute_process(COMMAND dpkg-query --show -f "\${source:Package} \${source:Version}" "${owner}"
                    OUTPUT_VARIABLE source)
    set(${result} "  ${package}.copyright; Debian source package ${source}" PARENT_SCOPE)
  endif()
endfunction()

set(listing)
foreach(library IN LISTS libraries)
  get_filename_component(name "${library}" NAME)
  configure_file("${library}" "${prefix}/${bundle_dir}/${name}" COPYONLY)
  credit("${library}" origin)
  string(APPEND listing "${name}${origin}\n")
endforeach()

execute_process(COMMAND "${objdump}" -p ${programs} ${plugins} ${libraries} OUTPUT_VARIABLE headers)
string(REGEX MATCHALL "GLIBC_[0-9.]+" versions "${headers}")
list(SORT versions COMPARE NATURAL)
list(GET versions -1 newest)
string(REPLACE "GLIBC_" "" newest "${newest}")
file(WRITE "${notes_dir}/README" "This archive needs glibc ${newest} or later.\n\n"
     "${bundle_dir} holds these libraries, unchanged. Each may be replaced.\n\n${listing}")
message(STATUS "The archive needs glibc ${newest} or later")
