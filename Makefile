# A thin front for CMake. Every target first installs what is missing, on Debian and Ubuntu.
#
#   WGPU_DIR     a copy of wgpu-native, with include/ and lib/; by default conda-forge's, if a conda
#                client is there to fetch it
#   BUILD        the build folder
#   PREFIX       where `make install` puts everything
#   CMAKE_FLAGS  more options for CMake
BUILD ?= build
WGPU_DIR ?=
PREFIX ?= /usr/local

.NOTPARALLEL:
.PHONY: all install package demo test bench web test-web test-extras test-install test-cross
.PHONY: configure dependencies test-dependencies clean

all: configure
	cmake --build $(BUILD)

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

# The packages go to other machines, so they look for wgpu-native where no user but root can write.
package:
	@tools/install-packages dpkg-dev file
	$(MAKE) all BUILD=$(BUILD)-package \
	  CMAKE_FLAGS="-DKILN_DEVELOP=OFF -DKILN_WGPU_LIBRARY=/usr/local/lib/libwgpu_native.so $(CMAKE_FLAGS)"
	cmake --build $(BUILD)-package --target package

test: test-dependencies all
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j $$(nproc) $(CTEST_FLAGS)
	@echo "Not run here: make test-web, test-extras, test-install and test-cross. See docs/building.md."

demo: configure
	cmake --build $(BUILD) --target shaderkiln-cli demo
	@tools/build-examples $(BUILD)
	@echo
	$(BUILD)/bin/demo

bench: test-dependencies all
	cmake --build $(BUILD) --target bench
	web/bench

web:
	web/build

test-web: configure
	cmake --build $(BUILD) --target shaderkiln-cli
	web/test $(BUILD)/bin/shaderkiln

test-extras: configure
	@tools/install-packages chromium zsh fish
	cmake --build $(BUILD) --target shaderkiln-cli
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -C Extras -L extras

test-install: package
	@tools/install-packages git
	SHADERKILN=$(abspath $(BUILD)-package)/bin/shaderkiln PYTHONPATH=tests/cli \
	  python3 -B tests/install/test_install.py

test-cross: configure
	cmake --build $(BUILD) --target shaderkiln-cli
	tools/test-cross $(BUILD)

configure: dependencies
	@wgpu="$(WGPU_DIR)"; [ -n "$$wgpu" ] || [ ! -d .deps/wgpu ] || wgpu=.deps/wgpu; \
	case "$$wgpu" in ""|/*) ;; *) wgpu="$$PWD/$$wgpu" ;; esac; \
	CMAKE_GENERATOR=Ninja cmake -S . -B $(BUILD) --log-level=WARNING \
	  -DKILN_WGPU_DIR:PATH="$$wgpu" $(CMAKE_FLAGS)

dependencies:
	@tools/install-packages $$(cat tools/packages/*.txt)
	@[ -n "$(WGPU_DIR)" ] || tools/install-conda .deps/wgpu wgpu-native=27 webgpu-headers || \
	  echo "Going on without wgpu-native, so WGSL cannot be built: see docs/building.md" >&2

test-dependencies: dependencies
	@tools/install-packages $$(cat tools/packages/test/*.txt)
	@tools/unpack-package nginx

clean:
	rm -rf $(BUILD) $(BUILD)-package $(BUILD)-windows $(BUILD)-aarch64
