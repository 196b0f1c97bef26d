include ../build.mk

build-ChainLayer:
	$(INSTALL)
	$(COMPILE)
