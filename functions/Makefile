include ../layers/build.mk

# Every function carries all of Hermit's own code, which is small, and imports only its part.
build-%Function:
	cp -R ../shared/hermit "$(ARTIFACTS_DIR)/hermit"
	cp -RL . "$(ARTIFACTS_DIR)/hermit_functions"
	cd "$(ARTIFACTS_DIR)/hermit_functions" && rm Makefile template.yaml
	find "$(ARTIFACTS_DIR)" -name __pycache__ -prune -exec rm -r {} +
	$(COMPILE)
