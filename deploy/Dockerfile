# From the repository's root: docker build -f deploy/Dockerfile -t memsteward .
FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/memsteward \
    && /opt/memsteward/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.13-slim
RUN useradd --create-home --uid 10001 memsteward
COPY --from=build /opt/memsteward /opt/memsteward
USER memsteward
WORKDIR /home/memsteward
ENV PATH=/opt/memsteward/bin:$PATH
# The encoder is part of the image, so a container needs no network to start. Only its prepared form is kept.
RUN python -c "from memories.language import encoder_files; encoder_files.prepare()" && rm -r .cache/huggingface/hub
# Fingerprints of what people declined can only be compared by the model that made them, and stored ones name this.
RUN python -c "from huggingface_hub import hf_hub_download as get; \
[get('Xenova/all-MiniLM-L6-v2', name) for name in ('tokenizer.json', 'onnx/model_quantized.onnx')]"
EXPOSE 8000
ENTRYPOINT ["memsteward"]
CMD ["web", "--bind", "0.0.0.0:8000"]
