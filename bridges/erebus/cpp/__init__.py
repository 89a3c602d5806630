"""What a C++ controller includes, and building one."""
