"""Decides whether a run's last message leaves the work waiting for a person.

Most closing messages that ask something only offer more, so a question mark alone decides nothing. The patterns are
English, and match `Sentence.words`.
"""

import re
from enum import Enum, auto

from muse_exporter.model.prose import Block, Sentence, blocks_of, sentences_of

_READ_CHARS = 64_000
_SHORT_PARAGRAPH = 200
_CLOSING_SENTENCES = 8


class Todos(Enum):
    """What the todo list says of the work that a message closes."""

    NONE_LEFT = auto()
    LEFT = auto()
    CARRIED = auto()
    """Left by the turn before, which handed over. The agent may have done them without ticking them off."""


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


_GAP = r".{0,160}"
_OPENING = r"(?:^|[:;,\u2013—] ?|\b(?:so|and|but) )"
_I = r"\b(?:i|we)(?: (?:still|now|just|really|also|only|first|do|simply))?"
_GO_ON = (
    r"(?:continue|proceed|resume|carry on|keep going|go (?:on|ahead|(?:any )?further)|move (?:on|forward|ahead)"
    r"|(?:get|take (?:this|it)) (?:any )?further|make (?:any |more |further )*progress"
    r"|do (?:anything|any more|the rest)|finish|complete|pick (?:it |this )?(?:back )?up)\b"
)
_START = r"(?:start|begin|get started|get going|implement|execute|apply|make (?:the|these|those) (?:changes|edits))\b"
_CANNOT = r"(?:cannot|(?:am|are) (?:unable|not able) to|will not be able to)(?: (?:safely|really|responsibly))?"
_VERIFY = r"(?:\w+ly )?(?:verify|confirm|test|check|reproduce|tell|say|know|be|see|promise|guarantee|rule|measure)\b"
_WORD = (
    r"(?:approval|confirmation|decision|answers?|go-ahead|go ahead|ok|okay|sign-?off|permission|input|reply|response"
    r"|choice|call|direction|guidance|instructions?|green light|authori[sz]ation|help|clarification)\b"
)
_YOUR_WORD = rf"(?:your (?:\w+ )?{_WORD}|(?:an? |one |some )?{_WORD} from you)"
_PLAN = r"(?:plan|proposal|approach|design)\b"

_STUCK = _any_of(
    rf"(?:{_I} |^(?:blocked: )?)(?:{_CANNOT}|unable to) {_GO_ON}",
    rf"{_I} {_CANNOT} (?!{_VERIFY}){_GAP}\b(?:until you|unless you|without {_YOUR_WORD})",
    rf"{_I} (?:am|are|remain) (?:\w+ )?(?<!not )(?:blocked|stuck)\b",
    rf"^(?:(?:this|the|all|further|remaining) )*(?:task|work|this|progress) (?:is|remains) blocked {_GAP}\byour?\b",
    r"^blocked (?:on|until|pending) your?\b",
    rf"\bnothing (?:more|else|further) {_I} can do (?:until|without)\b",
    rf"(?:{_I} (?:will )?|^)need {_YOUR_WORD}",
    rf"{_I} (?:will )?need you to (?!know|be aware|note)",
    rf"{_I} (?:will )?need {_GAP}\b(?:before (?:i|we) (?:can )?|(?:in order )?to (?=continue|proceed|go on)){_GO_ON}",
    rf"^(?:but |so )?(?:in order )?(?:to|before (?:i|we)(?: can)?) (?:{_GO_ON}|{_START}){_GAP}"
    r"\b(?:i (?:will )?need|please)",
    rf"\b(?:you (?:will )?(?:need|have) to|you must|please) {_GAP}\b(?:before|so(?: that)?) i (?:can )?{_GO_ON}",
    rf"\bbefore i (?:can )?(?:{_GO_ON}|{_START}){_GAP}[?:]$",
    rf"(?:^|status: |{_I} (?:am|are) (?:now |still )?)(?:waiting (?:for|on)|awaiting) (?:{_YOUR_WORD}|you to\b)",
    rf"(?:{_I} (?:will |am |have )?|^)(?:stop(?:ping|ped)?|paus(?:e|ing|ed)|wait(?:ing)?|hold(?:ing)?(?: off)?)"
    rf"(?: here| work)? (?:until you|(?:pending|for) {_YOUR_WORD})(?!.*\b(?:commit|push|merg|pull request))",
    rf"{_I} will not (?:{_GO_ON}|{_START}){_GAP}\b(?:until you|without {_YOUR_WORD})",
    rf"\b(?:once|after|as soon as|when) you\b(?! (?:want|like|are ready)){_GAP}\bi (?:will|can) (?:then )?{_GO_ON}",
    rf"\b(?:let me know|tell me|ping me|reply) (?:when|once)\b(?! you (?:want|are ready)){_GAP}"
    rf"\bi (?:will|can) {_GO_ON}",
)
_SUPPOSES = _any_of(
    rf"{_OPENING}(?:if|in case|whenever|should (?:it|that|the)|otherwise|next time|in (?:the )?future)\b"
)
_WAITS_FOR_A_MACHINE = _any_of(
    r"\b(?:finish(?:es|ed)|complete[sd]|(?:is|are) (?:done|still running)|reports?(?: back| in)|returns|comes? back)\b",
    r"\b(?:until|while|on|for) (?:the |its |their )?(?:\w+ )?(?:ci|build|tests?|suite|job|(?:sub)?agents?|workers?)\b",
)
_NAMES_THE_PERSON = _any_of(r"\b(?:you|your|please|let me know|tell me)\b")

_ASKS_APPROVAL = _any_of(
    r"\bdo you approve\b",
    r"\b(?:do|can|may) i have your (?:approval|permission|go-ahead|ok)\b",
    rf"(?:{_OPENING}|\bplease |\byou )(?:review and )?(?:approve|confirm|sign off on) (?:this|the|my) (?:\w+ )?{_PLAN}",
    rf"\b(?:once|after|if|when|as soon as) you (?:approve|sign off|give the go-ahead){_GAP}\bi (?:will|can) "
    rf"(?:\w+ly )?(?:{_GO_ON}|{_START})",
    rf"^(?:(?:the|this|my) )?{_PLAN} (?:is )?(?:ready (?:for|and awaiting)|awaits|awaiting|needs|pending) "
    r"(?:your )?approval",
    r"^(?:status: )?(?:awaiting|waiting for) (?:plan )?approval\W*$",
    rf"^(?:reply|respond|answer|type|say)\b(?! the word){_GAP}\bto (?:approve|proceed)\b",
    r"^(?:(?:shall|should|may|can) i|(?:is it )?ok(?:ay)? (?:to|if i)) (?:proceed|go ahead)\?",
    rf"\b(?:proceed|go ahead) with (?:this|the|that|my) (?:\w+ )?plan\b{_GAP}\?",
)
# Muse's `plan` skill ends on these three, which are often set as code or as a list.
_PLAN_CHOICES = re.compile(r"\bapprove\b.{0,120}\brequest changes\b.{0,120}\bcancel\b", re.IGNORECASE | re.DOTALL)
_INVITES_A_CHOICE = _any_of(
    rf"{_OPENING}(?:please |you can )?(?:reply|respond|answer|choose|pick|select|say|type|tell me|let me know)\b",
    r"^(?:approve\b.*\bcancel\b|x+(?:\W+(?:or )?x+){2}\W*$)",
    r"\b(?:do|would) you\b",
)
_PROPOSES = _any_of(
    r"^(?:(?:the|my|proposed|implementation|migration|refactor(?:ing)?|revised|updated) )*"
    r"(?:plan|proposal)(?::| for |$)",
    r"^proposed (?:changes|approach|fix|design|steps)\b",
    r"\bhere is (?:the|my|a) (?:\w+ )?(?:plan|proposal)\b(?! i (?:followed|used))",
    r"\b(?:i (?:propose|plan to|intend to)|my plan is)\b",
)
_ASKS_TO_START = _any_of(
    rf"\b(?:(?:shall|should|may|can) (?:i|we)|me to|ready to|ok(?:ay)? to|like to) "
    rf"(?:proceed|go ahead|{_START}){_GAP}\?",
    r"\b(?:looks?|sounds?) (?:good|right|ok|okay|reasonable)\b.{0,60}(?:\?|\bi will\b)",
    r"\b(?:work for you|happy with (?:this|that|the plan))\b.{0,60}(?:\?|\bi will\b)",
    r"^(?:proceed|approved?|go ahead|ok|agreed?)\?",
    r"\b(?:once|if|after|when) (?:you )?(?:approved?|confirm(?:ed)?|agree)\b.{0,60}\bi will\b",
    r"^(?:please (?:confirm|approve)|approve)\b",
)
_REPORTS_WORK = _any_of(
    r"\b(?:tests?|checks|suite) (?:now |all |still )?(?:pass(?:es|ed)?|(?:is|are) (?:green|passing))\b",
    r"^(?:all )?done\b|\bi (?:have )?(?:implemented|fixed|committed|pushed)\b",
)

_HAS_STOPPED = _any_of(
    r"\bi (?:have |am )?(?:stopp(?:ed|ing)|paus(?:ed|ing)) (?:here|there|before|because|short|at|rather)\b",
    r"^(?:blocked|blocker|decision needed|action required|input needed)\b(?!\W*(?:none|nothing|no\b|resolved|n/a))",
)
_REQUESTS = _any_of(
    r"\b(?:let me know|tell me) (?:which|what|whether|how|where|who|your)\b(?! you think| it goes)",
    rf"{_OPENING}please (?!let me know if|note|see|be aware|feel free|reach out)\w",
    r"^(?:pick|choose) (?:one|between|an option)\b",
)
_ADDRESSES = _any_of(r"^(?!why\b|what (?:did|went|changed)\b|how did\b).*\b(?:you|your|me|i|should|shall|which|or)\b")
_ANSWERS = _any_of(r"^(?:yes|no|nope|not (?:really|quite|yet)|because|only|it turns out|turns out|short answer)\b")
_COURTESY = _any_of(r"\b(?:anything|something|what) else\b|\bany (?:other |more |further )?questions\b|\bmake sense\?")
_OFFERS = _any_of(r"\b(?:want|like|need) me to\b|\b(?:shall|should) i (?:also|commit|push|open)\b|^would you like\b")


def asking_part(message: str, todos: Todos) -> str | None:
    """The part of a closing message that waits for a person, or None if nothing does."""
    blocks = blocks_of(message[-_READ_CHARS:])
    sentences = list(sentences_of(blocks))
    questions = _questions(sentences, blocks)
    asking = [each for each in sentences if _is_stuck(each.words)] or _approval_requests(sentences, blocks)
    if asking:
        asking += [each for each in questions if each.block >= asking[0].block]
    elif todos is Todos.LEFT:
        asking = questions
    elif todos is Todos.CARRIED or any(_HAS_STOPPED.search(each.words) for each in sentences):
        asking = [each for each in questions if not _OFFERS.search(each.words)]
    return _passages(asking, blocks) or None


def _is_stuck(words: str) -> bool:
    found = _STUCK.search(words)
    if found is None or _SUPPOSES.search(words, 0, found.start() + 1):
        return False
    return bool(_NAMES_THE_PERSON.search(words)) or not _WAITS_FOR_A_MACHINE.search(words)


def _approval_requests(sentences: list[Sentence], blocks: list[Block]) -> list[Sentence]:
    closing = sentences[-_CLOSING_SENTENCES:]
    patterns = [_ASKS_APPROVAL]
    if closing and _PLAN_CHOICES.search("\n".join(block.text for block in blocks[closing[0].block :])):
        patterns.append(_INVITES_A_CHOICE)
    # The steps of a plan may well say "tests pass", so only its paragraphs can report work.
    has_worked = any(_REPORTS_WORK.search(each.words) for each in sentences if not blocks[each.block].bullet)
    if not has_worked and any(_PROPOSES.search(each.words) for each in sentences):
        patterns.append(_ASKS_TO_START)
    return [each for each in closing if any(pattern.search(each.words) for pattern in patterns)]


def _questions(sentences: list[Sentence], blocks: list[Block]) -> list[Sentence]:
    """The questions and requests that are put to the person, and not answered on the spot."""
    found = []
    for sentence, following in zip(sentences, [*sentences[1:], None], strict=False):
        words = sentence.words
        if blocks[sentence.block].is_heading or _COURTESY.search(words):
            continue
        if not words.endswith("?"):
            asks = _REQUESTS.search(words) or (words.endswith(":") and _OFFERS.search(words))
        else:
            asks = None if following and _ANSWERS.search(following.words) else _ADDRESSES.search(words)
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
