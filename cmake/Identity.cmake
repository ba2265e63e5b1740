# Writes identity.c, with one hash over the contents of FILES.
foreach(file IN LISTS FILES)
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 identity ${hashes})
file(WRITE identity.c "const char kiln_tool_identity[] = \"${identity}\";\n")
