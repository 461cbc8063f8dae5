"""What counts as a secret, and what only looks like one."""

import pytest

from workbench.core.masked_records import masked_json
from workbench.core.masking import masked

BODY = "a1B2c3" * 6


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        *(("use {} now", start + BODY) for start in ("ghp_", "github_pat_", "glpat-", "sk-ant-")),
        *(("'{}'", start + BODY) for start in ("xoxb-", "AIza", "npm_", "hf_", "sk_live_")),
        ("one\\n{}", f"ghp_{BODY}"),
        ("\x1b[31m{}\x1b[0m", f"ghp_{BODY}"),
        ("id {}.", "AKIA" + "A1" * 8),
        ("got {}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
        ("postgres://me:{}@db:5432/shop", "p@ss:w0rd"),
        ("redis://:{}@db", "hunter2"),
        ("GET /a?api_key={}&page=2", "hunter2"),
        ("GET /a?page=2&key={}", "hunter2"),
        ("DB_PASS={} make", "a&b"),
        ("export STRIPE_KEY='{}'", "two words"),
        ("SECRET_KEY_BASE={}", "hunter2"),
        ("GITHUB_TOKEN_2={}", "hunter2"),
        ("PGPASSWORD={} psql", "hunter2"),
        ('{{"clientSecret": "{}", "a": 1}}', 'hun\\"ter2'),
        ('-d "{{\\"password\\": \\"{}\\"}}"', "hunter2"),
        ("env['API_TOKEN'] = '{}'", "hunter2"),
        ("  password: {}\n  user: me", "hunter2"),
        ("login --password {} --verbose", "hunter2"),
        ("-H 'X-Api-Key: {}'", "hunter2"),
        ("-H 'Authorization: Basic {}'", "bWU6aHVudGVyMg=="),
        ("-H 'Cookie: {}'", "session=hunter2"),
        ("sent Bearer {}", BODY),
        ("curl -u me:{} localhost", "hunter2"),
        ("mysql -u me -p{} shop", "hunter2"),
        ("assert '{}' == ''", "ghp_a1B2c3a1...3a1B2c3a1B2c3"),
        *(("use {}", start + BODY) for start in ("sb_secret_", "nvapi-", "dp.pt.", "figd_")),
        ("postgres://me:{}@db/shop", "with/slash"),
        ("git clone https://{}@host/shop", BODY),
        ("me:{}@tcp(db:3306)/shop", "hunter"),
        ("docker login -u me -p {} host", "hunter"),
        ("sshpass -p {} ssh -p 22 host", "hunter"),
        ("redis-cli -h db -a {} ping", "hunter"),
        ('api_key: str | None = "{}"', "hunter"),
        ('let token: &str = "{}";', "hunter"),
        ("password = b'{}'", "hunter"),
        ('password = """{}"""', "hunter"),
        ("const token = `{}`", "hunter"),
        ("password='{}'", "a`b"),
        ("GET /a?X-Amz-Signature={}&b=1", BODY),
        ("API_TOKEN ?= {}", "hunter"),
        ("my password is {} for now", "hunter22"),
        ("the API key is {}", BODY),
        ("aws configure set aws_secret_access_key {}", f"{BODY}/a+b"),
        ('setenv("API_TOKEN", "{}")', "hunter22"),
        ("- name: DB_PASSWORD\n  value: {}\n", "hunter22"),
        ('<add key="ApiKey" value="{}"/>', "hunter22"),
        ("<password>{}</password>", "hunter22"),
        ("ALTER USER me PASSWORD '{}';", "hunter22"),
        ("Uid=me;Pwd={};", "hunter22"),
        ("stripe_key = SecretStr('{}')", BODY),
        ("\x1b[1mpassword\x1b[0m={}", "hunter22"),
        ("db:\n  password: |\n    {}\n  user: me", "line one\n    line two"),
        ("PASS={} ./deploy", "hunter"),
        ("GET /bot123456789:{}/getMe", "AA" + "x" * 33),
        ("-----BEGIN RSA PRIVATE KEY-----{}-----END RSA PRIVATE KEY----- ok", f"\n{BODY}\n"),
    ],
)
def test_a_secret_goes_and_the_rest_stays(text, secret):
    clean = text.format("[masked]")
    assert (masked(text.format(secret)), masked(clean)) == (clean, clean)


@pytest.mark.parametrize(
    "text",
    [
        "FAILED tests/test_token.py::test_password - assert token == 'a'",
        "test auth::token::expires ... FAILED",
        "--- PASS: TestToken (0.00s)",
        "token = lexer.next()",
        "def login(password: str, token=None):",
        "TokenError: unexpected end",
        "max_tokens=100 TOKEN_FILE=/run/token PWD=/home key=name",
        "GH_TOKEN=$TOKEN gh pr list",
        "docker login --password-stdin registry",
        "http://localhost:8000/a@b and git@host:me/shop.git",
        "FAILED test_v2.py::test_token[utf8mb4-1]\ntests/test_oauth2.py::test_key tests/test_v2.py",
        "unexpected token src/v2/app.js:3 for cache_key=user_12345 and monkey 12345abc",
        "rotate the password tomorrow, and pass python3.11 --verbose",
        'Give the token OAuth2Bearer a key sha256sum, with password="" and user="me"',
        "mysql -h db -p shop && docker run -p 80:80 app",
        "the task-runner-of-the-whole-project-2 and sk-learn-is-a-long-package-name",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


def test_a_known_value_is_masked_wherever_it_stands(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "marker-4711")
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    monkeypatch.setenv("SHOP_NAME", "corner-shop")
    text = "xmarker-4711 corner-shop postgres db/postgres.py given-12"
    assert masked(text, "A_SECRET=given-12 run") == (
        "x[masked] corner-shop [masked] db/postgres.py [masked]"
    )


def test_a_record_keeps_the_names_of_tests_and_files():
    record = '{"failed":{"t[token=a]":"token=b"},"later":[{"test":"t[token=a]","said":"token=%s"}]}'
    assert masked_json(record % "c") == record % "[masked]"


@pytest.mark.parametrize(
    "piece",
    [
        *("a", "token=", "token=$", 'token=\\"', "token ", "://a:", "eyJ", "eyJ-", "sk-", "1meyJ"),
        *(" ", "key ", "key a", "key1", "a: a", ":@tcp(", "login -p ", "sk-..", "token: |\n "),
    ],
)
def test_a_long_run_of_one_piece_is_got_through(piece):
    assert masked(f"token: x {piece * 100_000}").startswith("token: [masked] ")
