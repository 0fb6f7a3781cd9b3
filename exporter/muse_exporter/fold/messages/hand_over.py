"""Decides whether a run's last message leaves the work waiting for a person.

Most closing messages that ask something only offer more, so a question mark alone decides nothing.
"""

import re

from muse_exporter.fold.messages import hand_over_phrases as phrases
from muse_exporter.fold.messages.prose import Block, Sentence, blocks_of, sentences_of
from muse_exporter.fold.messages.todos import Todos

_READ_CHARS = 64_000
_SHORT_PARAGRAPH = 200
_CLOSING_SENTENCES = 8


def asking_part(message: str, todos: Todos) -> str | None:
    """The part of a closing message that waits for a person, or None if nothing does."""
    blocks = blocks_of(message[-_READ_CHARS:])
    sentences = list(sentences_of(blocks))
    questions = _questions(sentences, blocks)
    # The steps of a plan may well say "tests pass", and a list may name a state "Awaiting approval".
    unlisted = [each for each in sentences if not blocks[each.block].bullet]
    has_worked = any(phrases.REPORTS_WORK.search(each.words) for each in unlisted)
    asking = [each for each in sentences if _says(phrases.DEAD_END, each)]
    if not has_worked or todos is Todos.LEFT:
        asking += [each for each in unlisted[-_CLOSING_SENTENCES:] if _says(phrases.WAITS, each)]
    if asking := asking or _approval_requests(sentences, blocks, has_worked=has_worked):
        asking += [each for each in questions if each.block >= asking[0].block]
    elif todos is Todos.LEFT:
        asking = questions
    elif todos is Todos.CARRIED or any(phrases.HAS_STOPPED.search(each.words) for each in sentences):
        asking = [each for each in questions if not phrases.OFFERS.search(each.words)]
    return _passages(asking, blocks) or None


def _says(phrase: re.Pattern[str], sentence: Sentence) -> bool:
    """Whether the sentence holds the phrase as a fact, and the wait is not for a build or a subagent."""
    words = sentence.words
    found = phrase.search(words)
    if found is None or phrases.SUPPOSES.search(words, 0, found.start() + 1) or phrases.LEAVES_THE_CHOICE.search(words):
        return False
    return bool(phrases.NAMES_THE_PERSON.search(words)) or not phrases.WAITS_FOR_A_MACHINE.search(words)


def _approval_requests(sentences: list[Sentence], blocks: list[Block], *, has_worked: bool) -> list[Sentence]:
    closing = sentences[-_CLOSING_SENTENCES:]
    patterns = [phrases.ASKS_APPROVAL]
    if closing and phrases.PLAN_CHOICES.search("\n".join(block.text for block in blocks[closing[0].block :])):
        patterns.append(phrases.INVITES_A_CHOICE)
    if not has_worked:
        patterns.append(phrases.STARTS_ON_APPROVAL)
        if any(phrases.PROPOSES.search(each.words) for each in sentences):
            patterns.append(phrases.ASKS_TO_START)
    return [each for each in closing if any(pattern.search(each.words) for pattern in patterns)]


def _questions(sentences: list[Sentence], blocks: list[Block]) -> list[Sentence]:
    """The questions and requests that are put to the person, and not answered on the spot."""
    found = []
    for sentence, following in zip(sentences, [*sentences[1:], None], strict=False):
        words = sentence.words
        if blocks[sentence.block].is_heading or phrases.COURTESY.search(words):
            continue
        if not words.endswith("?"):
            asks = phrases.REQUESTS.search(words) or (words.endswith(":") and phrases.OFFERS.search(words))
        else:
            asks = None if following and phrases.ANSWERS.search(following.words) else phrases.ADDRESSES.search(words)
        if asks or (words.endswith("?") and _ends_unanswered(sentence, following, blocks)):
            found.append(sentence)
    return found


def _ends_unanswered(question: Sentence, following: Sentence | None, blocks: list[Block]) -> bool:
    """Whether nothing follows a question but the list of its options."""
    if following is None:
        return True
    return not blocks[question.block].bullet and all(block.bullet for block in blocks[following.block :])


def _passages(asking: list[Sentence], blocks: list[Block]) -> str:
    """The paragraphs that ask, each with the list that it introduces. A long one starts where it asks."""
    passages: dict[int, str] = {}
    for sentence in sorted(asking, key=lambda each: (each.block, each.offset)):
        block = blocks[sentence.block]
        text = block.text if len(block.text) <= _SHORT_PARAGRAPH else block.text[sentence.offset :]
        passages.setdefault(sentence.block, f"{block.bullet} {text}".strip())
        for index, item in enumerate(blocks[sentence.block + 1 :], sentence.block + 1):
            if block.bullet or not item.bullet:
                break
            passages[index] = f"{item.bullet} {item.text}"
    return "\n".join(passages.values())
