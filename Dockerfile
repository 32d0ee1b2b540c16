# The engine and the course's libraries. The course itself is mounted at /course: see docs/confinement.md.
FROM python:3.11-slim-bookworm

# The course on LLMs takes answers in R. For one that does not, build with --build-arg R_PACKAGES=
ARG R_PACKAGES="r-base-core r-cran-dplyr r-cran-testthat"
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends libseccomp2 $R_PACKAGES \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml constraints.txt README.md LICENSE docker-entry.sh /engine/
COPY autograder /engine/autograder

# For a course whose checks or students need more, build with --build-arg PYTHON_PACKAGES="pandas scikit-learn"
ARG PYTHON_PACKAGES=""

# One step, so that the jail's links share a layer with the files that they name.
ENV AUTOGRADER_JAIL=/var/lib/autograder-jail
RUN pip install --no-cache-dir 'uv>=0.8' \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend cpu \
        --constraints /engine/constraints.txt '/engine[course]' scipy $PYTHON_PACKAGES \
    && tr -d '\r' < /engine/docker-entry.sh > /usr/local/bin/docker-entry.sh \
    && rm -r /engine \
    && python -m autograder.isolation.jail

WORKDIR /course
ENTRYPOINT ["sh", "/usr/local/bin/docker-entry.sh"]
CMD ["--help"]
