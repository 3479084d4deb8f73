# An image for Spark on Kubernetes. From the project's folder:
#   docker build -f conf/Dockerfile -t registry.example.com/fpdist .
ARG SPARK_IMAGE=spark:4.0.0-python3
FROM ${SPARK_IMAGE}

USER root
COPY pyproject.toml README.md /opt/fpdist/
COPY fpdist /opt/fpdist/fpdist
COPY jobs /opt/fpdist/jobs
# The image's own PySpark is the one that runs.
RUN pip install --no-cache-dir /opt/fpdist && pip uninstall --yes pyspark py4j
USER spark
