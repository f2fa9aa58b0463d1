target_sources(keel_objects PRIVATE
  contraction.cpp
  diagonal.cpp
  einsum.cpp
  factorisations.cpp
  matrices.cpp
  norms.cpp
  products.cpp
  shapes.cpp
  solving.cpp
  subscripts.cpp)
