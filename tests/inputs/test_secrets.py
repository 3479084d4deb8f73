import pytest

from fpdist.inputs.secrets import redact, redact_options


@pytest.mark.parametrize(
    "text",
    [
        "jdbc:postgresql://db:5432/shop?user=ann&password={}&ssl=true",
        "jdbc:sqlserver://db;user=ann;PWD={};encrypt=true",
        "jdbc:oracle:thin:ann/{}@db:1521:shop",
        "cannot open s3a://ann:{}@bucket/orders.csv today",
        "https://store/orders.csv?sv=2020&sig={}",
        "--option fs.s3a.secret.key={} --where x",
    ],
)
def test_a_password_in_text_is_hidden(text):
    assert redact(text.format("p@ss/w0rd")) == text.format("***")


@pytest.mark.parametrize("text", ["hdfs://node:8020/ann@home/a.csv", "design=1 AND passes=2"])
def test_other_text_stays(text):
    assert redact(text) == text


def test_secret_options_are_hidden_wherever_they_appear():
    options = {"Password": "hunter2", "fs.azure.account.key.shop": "k3y", "user": "ann"}
    assert list(redact_options(options).values()) == ["***", "***", "ann"]
    assert redact("ann was refused with hunter2.", options) == "ann was refused with ***."
