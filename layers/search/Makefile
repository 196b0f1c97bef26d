include ../build.mk

# Python's binding has its own copy of libonnxruntime. The rest is tests, and tools for making models.
build-SearchLayer:
	$(INSTALL)
	cd "$(PACKAGES)/onnxruntime" && rm -rf capi/libonnxruntime.so* datasets quantization tools transformers
	find "$(PACKAGES)/numpy" -type d -name tests -prune -exec rm -r {} +
	PYTHONPATH=../../shared python3.13 -B -m hermit.search.model "$(ARTIFACTS_DIR)/model"
	$(COMPILE)
