# What every back end needs, and that calls no graphics API.
target_sources(shaderkiln PRIVATE states.c storage.c)
