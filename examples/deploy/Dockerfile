# From the project's folder: docker build --file examples/deploy/Dockerfile --tag fairdice .

FROM python:3.14-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY cli cli
COPY client client
COPY protocol protocol
COPY server server
RUN python -m venv /opt/fairdice
RUN /opt/fairdice/bin/pip install --no-cache-dir '.[postgres]'

FROM python:3.14-slim
COPY --from=build /opt/fairdice /opt/fairdice
RUN install -d -m 700 -o 10001 -g 10001 /var/lib/fairdice
USER 10001:10001
# As variables, so that the operator's commands find the house too.
ENV PATH=/opt/fairdice/bin:$PATH HOME=/var/lib/fairdice FAIRDICE_DATA=/var/lib/fairdice
ENV FAIRDICE_HOST=0.0.0.0 FAIRDICE_PORT=8765
VOLUME /var/lib/fairdice
EXPOSE 8765
HEALTHCHECK --interval=10s --start-period=30s CMD python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:$FAIRDICE_PORT/readyz', timeout=5)"
ENTRYPOINT ["fairdice"]
CMD ["serve"]
