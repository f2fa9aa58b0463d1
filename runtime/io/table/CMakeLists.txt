target_sources(keel_objects PRIVATE
  cell_reader.cpp
  clues.cpp
  columns.cpp
  delimiter.cpp
  encoding.cpp
  hash_rows.cpp
  heading.cpp
  load_table.cpp
  numeral.cpp
  rounding.cpp
  row.cpp
  sample.cpp
  save_table.cpp
  text_source.cpp)
