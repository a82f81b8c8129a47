# Every Seastar release calls itself 1.0, so an installation is identified by its headers.
set -e
export LC_ALL=C
pkg-config --short-errors --print-errors --exists seastar
headers=$(for flag in $(pkg-config --cflags-only-I --keep-system-cflags seastar); do
    if [ -f "${flag#-I}/seastar/core/future.hh" ]; then cat "${flag#-I}"/seastar/core/*.hh; break; fi
done | sha256sum | cut -c1-16)
case $headers in
    c3fbcdf4b64a53ec) release=25.05.0 ;;
    *) release="of an unrecognised release" ;;
esac
library=$(for word in $(pkg-config --libs seastar); do
    case $word in /*/libseastar.*) cat "$word" ;; esac
done | cksum | cut -d' ' -f1)
echo "Seastar $release (headers $headers, library $library)"
