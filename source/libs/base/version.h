/* Who we are. Programs read the first two words of -help as a Grid Engine type and version. */
#pragma once

#define PRODUCT_VERSION "0.2.0"
#define COMPATIBLE_VERSION "8.1.9"
#define PRODUCT_MARK "independent implementation"
/* In each version line, since by the mark a saved configuration is known as ours. */
#define PRODUCT_BUILD "(" PRODUCT_MARK ", release " PRODUCT_VERSION ")"
#define PRODUCT_BANNER "SGE " COMPATIBLE_VERSION " compatible " PRODUCT_BUILD
#define OCS_BANNER "OCS 9.1.5 " PRODUCT_BUILD
/* Univa's own library takes the last word for the release. */
#define UGE_BANNER "UGE 8.6.6 " PRODUCT_BUILD ", compatible with 8.6.6"

#if defined(__aarch64__)
#define PRODUCT_ARCH "lx-arm64"
#else
#define PRODUCT_ARCH "lx-amd64"
#endif
