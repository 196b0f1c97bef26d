# Shared by the makefiles that `sam build` runs. It sets ARTIFACTS_DIR. uv and python3.13 must be on PATH.

# Lambda's python3.13 runs on Amazon Linux 2023, which has glibc 2.34.
LAMBDA_PLATFORM ?= aarch64-manylinux_2_34
PACKAGES = $(ARTIFACTS_DIR)/python

# requirements.txt is the whole list, so nothing unpinned can come in.
INSTALL = uv pip install --quiet --no-deps --only-binary :all: --link-mode copy --python python3.13 \
	--python-platform $(LAMBDA_PLATFORM) --requirement requirements.txt --target "$(PACKAGES)" \
	&& rm -rf "$(PACKAGES)/bin" "$(PACKAGES)/.lock"

# Lambda's disk is read-only, and zipping changes the times that ordinary bytecode is checked against.
COMPILE = python3.13 -m compileall -q -f --invalidation-mode unchecked-hash -s "$(ARTIFACTS_DIR)" "$(ARTIFACTS_DIR)"
