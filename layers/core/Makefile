include ../build.mk

# botocore describes hundreds of services that Hermit never calls.
build-CoreLayer:
	$(INSTALL)
	find "$(PACKAGES)/botocore/data" -mindepth 1 -maxdepth 1 -type d \
		! -name dynamodb ! -name kms ! -name sqs ! -name sts -exec rm -r {} +
	$(COMPILE)
