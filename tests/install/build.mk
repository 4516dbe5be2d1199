# Spelled as in this make, so that the makes which these tests run find nothing to rebuild.
TEST_install_CFLAGS := -DBUILD_SETTING='"BUILD=$(BUILD)"'
TEST_install_NEEDS := all $(BUILD)/obj/opened-by-preload.so
