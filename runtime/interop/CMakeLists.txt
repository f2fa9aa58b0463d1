target_sources(keel_objects PRIVATE
  buffers.cpp
  dlpack_export.cpp
  dlpack_import.cpp
  host_elements.cpp
  native.cpp)
