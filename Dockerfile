FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/topicsite \
    && /opt/topicsite/bin/pip install --no-cache-dir --constraint requirements.txt ".[postgres,redis]"

FROM python:3.11-slim
RUN useradd --create-home topicsite && install -d -m 700 -o topicsite /data
COPY --from=build /opt/topicsite /opt/topicsite
# The encoder and the compiled samplers are cached in the volume, so a new container starts warm.
ENV PATH=/opt/topicsite/bin:$PATH \
    TOPICSITE_DATA_DIR=/data \
    HF_HOME=/data/cache/models \
    NUMBA_CACHE_DIR=/data/cache/numba
USER topicsite
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["topicsite"]
CMD ["serve", "--host", "0.0.0.0"]
