import pytest

ROGET = """Notes on the edition.
     #298. [Eating.] Food. -- N. food, bread, soup[obs3], dish; good cheer;
feast &c. (amusement) 840.
     V. eat, serve.
%
SECTION II. SOUND, NOISE
%
     #415. Music.-- N. music, tune <-- p. 9 -->, bass|, violin.
     #366a. {opp. 1} Animal -- N. fish, bass, trout.
"""


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def roget(file):
    return file("roget.txt", ROGET)


@pytest.fixture(scope="session")
def wordnet(need, peer):
    from benchmarks.table1 import WORDNET

    peer("nltk")
    need(WORDNET.is_dir(), "wordnet-base")
    return WORDNET
