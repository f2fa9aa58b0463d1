target_sources(keel_objects PRIVATE
  file.cpp
  format.cpp
  load.cpp
  naming.cpp
  npy/header.cpp
  npy/npy.cpp
  npz/reader.cpp
  npz/writer.cpp
  npz/zip_directory.cpp
  npz/zip_member.cpp
  npz/zip_writer.cpp
  safetensors/header.cpp
  safetensors/index.cpp
  safetensors/json.cpp
  safetensors/reader.cpp
  safetensors/shards_reader.cpp
  safetensors/shards_writer.cpp
  safetensors/writer.cpp
  save.cpp
  stored_array.cpp)
target_link_libraries(keel_objects PRIVATE
  nlohmann_json::nlohmann_json ZLIB::ZLIB ${KEEL_MINIZIP_LINK_LIBRARIES})
target_include_directories(keel_objects SYSTEM PRIVATE "${KEEL_MINIZIP_INCLUDE_ROOT}")
add_subdirectory(table)
