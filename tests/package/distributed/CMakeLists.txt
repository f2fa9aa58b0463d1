cmake_minimum_required(VERSION 3.22)
project(app LANGUAGES CXX)

find_package(keel REQUIRED COMPONENTS distributed)

add_executable(app app.cpp)
target_compile_options(app PRIVATE -Wall -Wextra -Wshadow -Werror)
target_link_libraries(app keel::distributed)
