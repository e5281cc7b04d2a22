# From the repository's root: docker build -f deploy/Dockerfile -t newsvane:0.1.0 .
# The full image has a compiler, which faust-streaming needs on Arm.
FROM python:3.11 AS build
COPY . /src
RUN python -m venv /opt/newsvane \
    && /opt/newsvane/bin/pip install --no-cache-dir -c /src/constraints.txt /src

FROM python:3.11-slim
RUN useradd --system --uid 10001 newsvane \
    && install -d /etc/newsvane \
    && install -d -o newsvane /var/lib/newsvane
COPY --from=build /opt/newsvane /opt/newsvane
ENV PATH=/opt/newsvane/bin:$PATH
ENV NEWSVANE_HOME=/etc/newsvane
ENV NEWSVANE_CRAWL_STATE=/var/lib/newsvane/crawl.sqlite
ENV NEWSVANE_LOG_FORMAT=json
ENV NEWSVANE_PROBE_HOST=0.0.0.0
ENV NEWSVANE_PROBE_PORT=9100
ENV NEWSVANE_WEB_HOST=0.0.0.0
ENV NEWSVANE_WEB_PORT=8000
USER 10001
EXPOSE 8000 9100
ENTRYPOINT ["newsvane"]
