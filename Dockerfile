FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[redis]" \
    && useradd --create-home covaria \
    && install -d -o covaria -m 700 /state

USER covaria
ENV COVARIA_HOST=0.0.0.0 COVARIA_FOLDER=/state
VOLUME /state
EXPOSE 8050
ENTRYPOINT ["covaria", "--no-browser"]
