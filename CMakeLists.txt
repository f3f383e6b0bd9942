cmake_minimum_required(VERSION 3.16)
project(vision_chart_assoc)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

# The ROS wheels on PyPI export include folders from the machine that built them.
foreach(package std_msgs builtin_interfaces)
  set(target ${package}::${package}__rosidl_generator_py)
  if(TARGET ${target})
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(folders)
      list(FILTER folders EXCLUDE REGEX "^/opt/python/")
      set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
    endif()
  endif()
endforeach()

file(GLOB messages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES std_msgs)

# CMake refuses to export a folder inside the source tree, which NumPy's headers are when they come from ./.venv.
get_target_property(folders ${PROJECT_NAME}__rosidl_generator_py INTERFACE_INCLUDE_DIRECTORIES)
if(folders)
  list(TRANSFORM folders REPLACE "^(/.*)" "$<BUILD_INTERFACE:\\1>")
  set_target_properties(${PROJECT_NAME}__rosidl_generator_py PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
endif()

# ament_python_install_package would clash with rosidl's target of the same name.
ament_get_python_install_dir(python_dir)
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${python_dir}/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY config models msg DESTINATION ${python_dir}/${PROJECT_NAME}/data)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

# The executables run in the Python that built the package, so a virtual environment need not be active to launch them.
foreach(executable chart_node associator_node overlay_node bag_player vca)
  if(executable STREQUAL vca)
    set(module cli.main)
  else()
    set(module ros.${executable})
  endif()
  configure_file(cmake/executable.in executables/${executable} @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/executables/${executable} DESTINATION lib/${PROJECT_NAME})
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
