FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/mifs UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.13-slim
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home mifs \
    && install -d -o mifs -g mifs /var/lib/mifs/secrets /var/cache/mifs
COPY --from=build /opt/mifs /opt/mifs
ENV PATH=/opt/mifs/bin:$PATH NUMBA_CACHE_DIR=/var/cache/mifs PYTHONUNBUFFERED=1
USER mifs
WORKDIR /home/mifs
EXPOSE 8000
CMD ["mifs", "--help"]
