/* Who we are. Programs read the first two words of -help as a Grid Engine type and version. */
#pragma once

#define PRODUCT_VERSION "0.2.0"
#define COMPATIBLE_VERSION "8.1.9"
#define PRODUCT_MARK "independent implementation"
#define PRODUCT_BANNER "SGE " COMPATIBLE_VERSION " compatible (" PRODUCT_MARK ", release " PRODUCT_VERSION ")"

#if defined(__aarch64__)
#define PRODUCT_ARCH "lx-arm64"
#else
#define PRODUCT_ARCH "lx-amd64"
#endif
