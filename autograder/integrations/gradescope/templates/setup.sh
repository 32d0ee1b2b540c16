#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}
runtime=$root/runtime

if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq python3-venv libseccomp2
fi

# R and its packages, if the assignment takes answers in R.
mapfile -t packages < "$root/source/debian-packages"
if [ ${#packages[@]} -gt 0 ] && ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi

# The image's Python is too old. uv fetches the right one, and knows where torch's CPU build is.
python3 -m venv "$runtime/uv"
"$runtime/uv/bin/pip" install --quiet --no-cache-dir 'uv>=0.8'
export UV_PYTHON_INSTALL_DIR=$runtime/interpreters UV_NO_CACHE=1
if grep -q '^torch\b' "$root/source/requirements.txt"; then
  export UV_TORCH_BACKEND=cpu
fi
"$runtime/uv/bin/uv" venv --python "$(cat "$root/source/python-version")" "$runtime/python"
"$runtime/uv/bin/uv" pip install --python "$runtime/python" --compile-bytecode --requirements "$root/source/requirements.txt"

# A build in which the reference does not earn full marks fails here, before any student meets it.
bash "$root/source/run_autograder" --prepare
