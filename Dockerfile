# The default target serves the controller and the agent. `--target agent` leaves out the fence agents.
ARG BASE=node:24.22.0-bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY scripts scripts
COPY src src
RUN npm run build -- --without-demo

# nsenter, setpriv and wdctl come with the base, in util-linux.
FROM ${BASE} AS system
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates tini \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 65532 --no-create-home --home-dir /tmp --shell /usr/sbin/nologin rekindle \
  && ln -s /opt/rekindle/dist/rekindle.js /usr/local/bin/rekindle
COPY LICENSE /opt/rekindle/
LABEL org.opencontainers.image.title="rekindle" org.opencontainers.image.licenses="Apache-2.0"
# tini reaps what a killed fence agent leaves behind. With -s it does so in the host's PID namespace too.
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "rekindle"]

FROM system AS agent
COPY package.json /opt/rekindle/
COPY --from=build /src/dist /opt/rekindle/dist
USER 65532:65532
RUN rekindle --version
CMD ["agent"]

# The agents run these helpers. amttool, which is in amtterm, needs SOAP::Lite.
FROM system AS full
RUN apt-get update \
  && apt-get install --yes --no-install-recommends \
    fence-agents amtterm gnutls-bin ipmitool libsoap-lite-perl openssh-client sg3-utils snmp telnet \
  && rm -rf /var/lib/apt/lists/*
COPY package.json /opt/rekindle/
COPY --from=build /src/dist /opt/rekindle/dist
USER 65532:65532
RUN rekindle --version
CMD ["controller"]
