# The action's image. Each stage copies only what it needs, so a change to palm's Python rebuilds the last steps alone.
ARG BASE=debian:12-slim

FROM ${BASE} AS system
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      autoconf automake ca-certificates g++ git libtool make pkg-config python3 python3-venv \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb /usr/share/doc/* /usr/share/man/*/* /usr/share/locale/*

FROM system AS requirements
COPY pyproject.toml /
RUN python3 -c 'import tomllib; print(*tomllib.load(open("/pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
    > /requirements.txt

FROM system AS libraries
COPY --from=requirements /requirements.txt /
RUN python3 -m venv /opt/palm/python \
 && /opt/palm/python/bin/pip install --no-cache-dir --requirement /requirements.txt

FROM libraries AS toolchain
COPY bot/palm/toolchain/conda.py /
RUN /opt/palm/python/bin/python /conda.py /opt/palm/llvm /downloads && rm -r /downloads

# Most of the toolchain serves only to build the analysis tools, or is conda's own gcc, which palm does not use.
FROM toolchain AS toolchain-to-run
WORKDIR /opt/palm/llvm
RUN rm -rf ./*-conda-linux-gnu bin/*-conda-linux-gnu* lib/gcc lib/*.a lib/libclang.so* lib/python3*/test \
      conda-meta/* libexec/llvm share/doc share/info share/man share/terminfo \
      bin/c-index-test bin/ccmake bin/clang-tidy* bin/clangd bin/cpack bin/llvm-exegesis \
 && find include -mindepth 1 -maxdepth 1 ! -name gtest ! -name gmock -exec rm -r {} + \
 && strip --strip-debug "$(realpath bin/python3)" "$(realpath lib/libstdc++.so.6)" \
 && find lib/clang -name 'libclang_rt.*san*.a' -exec bin/llvm-strip --strip-debug {} + \
 && find lib/python3.*/ -name '*.so' -exec strip --strip-debug {} + \
 && bin/meson --version \
 && find lib/clang -type f -regextype posix-extended \
      -regex '.*rt\.(cfi|dd|dfsan|dyndd|hwasan|memprof|msan|scudo|stats|tsan|xray).*' -delete

FROM system AS tool-sources
COPY analysis-tools /analysis-tools
RUN rm -rf /analysis-tools/search-runtime

FROM toolchain AS tools
COPY --from=tool-sources /analysis-tools /analysis-tools
RUN export PATH="$PATH:/opt/palm/llvm/bin" \
 && cmake -S /analysis-tools -B /build -G Ninja -DCMAKE_PREFIX_PATH=/opt/palm/llvm -DCMAKE_CXX_COMPILER=g++ \
      -DCMAKE_INSTALL_PREFIX=/opt/palm/tools \
 && cmake --build /build --parallel "$(nproc)" \
 && cmake --install /build --strip

FROM libraries AS wheel
COPY pyproject.toml README.md LICENSE /source/
COPY analysis-tools /source/analysis-tools
COPY prompts /source/prompts
COPY bot /source/bot
RUN /opt/palm/python/bin/pip wheel --no-cache-dir --no-deps --wheel-dir /wheel /source

FROM libraries
COPY --from=toolchain-to-run /opt/palm/llvm /opt/palm/llvm
COPY --from=tools /opt/palm/tools /opt/palm/tools
ENV PALM_LLVM_DIR=/opt/palm/llvm PALM_TOOLS_DIR=/opt/palm/tools/bin
# The runner mounts the checkout and its command files under /github, and the Docker socket under /run. With these
# closed, and no folder left that every user can write, project code is kept out even by a kernel without Landlock.
RUN install -d -m 700 /github /run \
 && install -d -m 755 -o _apt /tmp /var/tmp
COPY --from=wheel /wheel /opt/palm/wheel
RUN /opt/palm/python/bin/pip install --no-cache-dir --no-index --no-deps /opt/palm/wheel/*.whl \
 && ln -s /opt/palm/python/bin/palm /usr/local/bin/palm \
 && palm setup

# palm starts as root, as the runner demands, and runs project code as another user.
ENTRYPOINT ["palm"]
CMD ["action"]
