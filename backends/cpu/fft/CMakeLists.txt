target_sources(keel_objects PRIVATE
  bluestein_plan.cpp
  fft.cpp
  panel_transform.cpp
  real_plans.cpp
  roots.cpp
  smooth_plans.cpp)
