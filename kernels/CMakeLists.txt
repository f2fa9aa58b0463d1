target_sources(keel_objects PRIVATE
  kernel.cpp
  listing.cpp
  lowering/complex_math.cpp
  lowering/lowering.cpp
  lowering/term.cpp
  row_stages.cpp
  simplify.cpp)

target_sources(keel_plugin_support PRIVATE
  blas_product.cpp
  kernel.cpp
  listing.cpp
  row_stages.cpp
  simplify.cpp
  source/code.cpp
  source/combiner.cpp
  source/dialect.cpp
  source/expressions.cpp
  source/generator.cpp
  source/itinerary.cpp
  source/plan.cpp
  source/schedule.cpp
  source/signature.cpp
  source/thin_gemm.cpp
  source/tiling.cpp
  source/write_gemm.cpp
  source/write_map.cpp
  source/write_reduce.cpp
  source/write_rows.cpp
  source/write_scan.cpp
  source/write_scatter.cpp
  source/write_sort.cpp
  source/writer.cpp)
