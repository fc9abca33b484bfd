# rekindle with Ceph's command line.
ARG REKINDLE=rekindle:0.2.0
FROM ${REKINDLE}
USER root
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ceph-common \
  && rm -rf /var/lib/apt/lists/*
USER 65532:65532
