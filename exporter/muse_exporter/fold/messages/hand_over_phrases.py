"""The English phrases by which an agent hands over, or only seems to. Each is matched against `Sentence.words`."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


_GAP = r".{0,160}"
_OPENING = r"(?:^|[:;,\u2013—] ?|\b(?:so|and|but) )"
_I = r"\b(?:i|we)(?: (?:still|now|just|really|also|only|first|do|simply))?"
_GO_ON = (
    r"(?:continue|proceed|resume|carry on|keep going|go (?:on|ahead|(?:any )?further)|move (?:on|forward|ahead)"
    r"|(?:get|take (?:this|it)) (?:any )?further|make (?:any |more |further )*progress"
    r"|do (?:anything|any more|the rest)|pick (?:it|this) (?:back )?up)\b"
)
_FINISH = rf"(?:{_GO_ON}|(?:finish|complete)\b)"
_START = r"(?:start|begin|get started|get going|implement|execute|apply|make (?:the|these|those) (?:changes|edits))\b"
_WORK = rf"(?:{_FINISH}|{_START})"
_CANNOT = r"(?:cannot|(?:am|are) (?:unable|not able) to|will not be able to)(?: (?:safely|really|responsibly))?"
_VERIFY = r"(?:\w+ly )?(?:verify|confirm|test|check|reproduce|tell|say|know|be|see|promise|guarantee|rule|measure)\b"
_WORD = (
    r"(?:approval|confirmation|decision|answers?|go-ahead|go ahead|ok|okay|sign-?off|permission|input|reply|response"
    r"|choice|call|direction|guidance|instructions?|green light|authori[sz]ation|help|clarification)\b"
)
_YOUR_WORD = rf"(?:your (?:\w+ )?{_WORD}|(?:\w+ ){{1,4}}from you\b)"
_UNTIL_YOU = rf"(?:(?:until|unless) (?:you|i hear)|without (?:you\b|{_YOUR_WORD}))"
_HANDS_IN = r"\b(?:commit|push|merg|pull request|pr\b)"
_PLAN = r"(?:plan|proposal|approach|design)\b"

DEAD_END = _any_of(
    rf"(?:\bi (?:\w+ )?{_CANNOT}|\bno way for me to) {_GO_ON}",
    rf"(?:{_I} {_CANNOT}|^cannot|^unable to) {_GO_ON}(?: ?(?:[:.,]|$)| (?:until|without|unless)\b)",
    rf"{_I} {_CANNOT} (?!{_VERIFY}){_GAP}\b{_UNTIL_YOU}",
    r"\bi (?:am|remain) (?:\w+ )?(?<!not )(?:blocked|stuck)\b",
    rf"^(?:(?:this|the|all|further|remaining) )*(?:task|work|this|progress) (?:is|remains) blocked {_GAP}\byour?\b",
    rf"^blocked\b(?!\W*(?:none|nothing|no\b)){_GAP}\b(?:your?|i need)\b",
    rf"\bnothing (?:more|else|further) {_I} can do (?:until|without)\b",
    rf"{_I} need {_YOUR_WORD}",
    rf"{_I} (?:will )?need {_GAP}\b(?:before (?:i|we) (?:can )?{_FINISH}|to (?:continue|proceed|go on)\b)",
    rf"^(?:but |so )?(?:(?:in order )?to {_GO_ON}|before (?:i|we)(?: can)? {_WORK}){_GAP}\b(?:i (?:will )?need|please)",
    rf"\b(?:you (?:will )?(?:need|have) to|you must|please|(?:needs|requires) your) {_GAP}"
    rf"\b(?:before|so(?: that)?) i (?:can )?{_WORK}",
    rf"\bbefore i (?:can )?{_WORK}{_GAP}[?:]$",
    rf"{_I} will not {_WORK}{_GAP}\b{_UNTIL_YOU}",
    rf"\bi (?:have |am )?(?:stopp|paus)(?:ed|ing)\b{_GAP}\bonly you can\b",
    rf"(?:{_I} (?:will|am) |^)(?:hold(?:ing)? off|wait(?:ing)?|paus(?:e|ing))(?!.*{_HANDS_IN})(?: here| on {_GAP})? "
    r"until you (?:have )?(?:confirm|approve|decide|answer|reply|choose|sign off|give (?:me )?the go-ahead)",
    rf"^(?:i am )?(?:waiting for|awaiting) {_YOUR_WORD} (?:before i|to) (?!commit|push|merge|open)",
)
"""Says that the work cannot go on, however much of it is done."""

WAITS = _any_of(
    rf"{_I} {_CANNOT} (?:finish|complete)\b",
    rf"{_I} {_CANNOT} (?!{_VERIFY}){_GAP}\bwithout (?!\w+ing\b)",
    r"\bwe (?:are|remain) (?:still )?(?:blocked|stuck) (?:on|until)\b",
    rf"(?:{_I} will |^)need {_YOUR_WORD}",
    rf"^(?:this|it|the \w+) (?:needs|requires) {_YOUR_WORD}",
    rf"{_I} (?:will )?need you to (?!know|be aware|note)",
    rf"(?:^|status: |(?:{_I}|\band) (?:am|are) (?:now |still )?)(?:waiting (?:for|on)|awaiting) "
    rf"(?:{_YOUR_WORD}|you to\b|(?:plan )?approval\b)",
    rf"(?:{_I} (?:will |am going to |am |have )?|^)(?:stop(?:ping|ped)?|paus(?:e|ing|ed)"
    r"|(?:wait|hold)(?:ing)?(?: off)?)"
    rf"(?: here| work)? (?:{_UNTIL_YOU}|(?:pending|for) {_YOUR_WORD})(?!.*{_HANDS_IN})",
    rf"\b(?:once|after|as soon as|when) you\b{_GAP}\bi (?:will|can) (?:then )?{_FINISH}",
    rf"\bi will (?:{_GO_ON}|{_START}){_GAP}\b(?:once|after|as soon as|when) you\b",
    rf"\b(?:let me know|tell me|ping me|reply) (?:when|once)\b{_GAP}\bi (?:will|can) {_FINISH}",
    r"\bplease confirm (?:that|whether|if) i (?:should|can|may)\b",
)
"""Says that the agent waits. After finished work the same words only bring a caveat or an offer."""

SUPPOSES = _any_of(rf"{_OPENING}(?:if|in case|whenever|should (?:it|the)|otherwise|next time|in (?:the )?future)\b")
LEAVES_THE_CHOICE = _any_of(r"\b(?:if|when|once|whenever) you (?:would )?(?:want|like|wish|prefer|are ready)\b")
_MACHINE = r"\b(?:ci|build|tests?|suite|job|(?:sub)?agents?|workers?|command|script|run|benchmark|install|download|it)"
WAITS_FOR_A_MACHINE = _any_of(
    r"\b(?:finish(?:es|ed)|completes|(?:is|are) (?:done|still running)|reports? (?:back|in)|returns|comes? back)\b",
    rf"\b(?:until|while|on|for) (?:\w+ ){{0,3}}{_MACHINE}(?:[.,;]|$| (?:finish|complete|pass|report|end|runs?\b|to\b))",
)
NAMES_THE_PERSON = _any_of(r"\b(?:you|your|please|let me know|tell me)\b")

ASKS_APPROVAL = _any_of(
    r"(?:^|[,\u2013—] ?)do you approve\b",
    r"\b(?:do|can|may) i have your (?:approval|permission|go-ahead|ok)\b",
    rf"(?:{_OPENING}|\bplease |\byou )(?:review and )?(?:approve|confirm|sign off on) (?:this|the|my) (?:\w+ )?{_PLAN}",
    rf"^(?:(?:the|this|my) )?{_PLAN} (?:is )?(?:ready (?:for|and awaiting)|awaits|awaiting|needs|pending) "
    r"(?:your )?approval",
    r"^(?:does|is) (?:this|the|that) plan (?:look|sound|work|ok|okay|good|acceptable|alright)\b.*\?",
    rf"^(?:reply|respond|answer|type|say)\b(?! the word){_GAP}\bto (?:approve|proceed)\b",
    r"^(?:reply|respond|answer)(?: with)? approved?\b",
    rf"{_OPENING}(?:please )?review (?:this|the|my) (?:\w+ )?plan\b{_GAP}\b(?:go ahead|proceed|approve|{_START})",
    r"^(?:(?:shall|should|may|can) i|(?:is it )?ok(?:ay)? (?:to|if i)) (?:proceed|go ahead)\?",
    rf"\b(?:proceed|go ahead) with (?:this|the|that|my) (?:\w+ )?plan\b{_GAP}\?",
)
STARTS_ON_APPROVAL = _any_of(
    rf"\b(?:once|after|if|when|as soon as) you (?:approve|sign off|give the go-ahead){_GAP}\bi (?:will|can) "
    rf"(?:\w+ly )?{_WORK}",
)
PLAN_CHOICES = re.compile(r"\bapprove\b.{0,120}\brequest changes\b.{0,120}\bcancel\b", re.IGNORECASE | re.DOTALL)
"""What Muse's `plan` skill ends on. It is matched against the message itself, since they are often set as code."""
INVITES_A_CHOICE = _any_of(
    rf"{_OPENING}(?:please |you can )?(?:reply|respond|answer|choose|pick|select|say|type|tell me|let me know)\b",
    r"^(?:approve\b.*\bcancel\b|x+(?:\W+(?:or )?x+){2}\W*$)",
    r"\b(?:do|would) you\b",
)
PROPOSES = _any_of(
    r"^(?:(?:the|my|proposed|implementation|migration|refactor(?:ing)?|revised|updated) )*"
    r"(?:plan|proposal)(?::| for | is in |$)",
    r"^proposed (?:changes|approach|fix|design|steps)\b",
    r"\bhere is (?:the|my|a) (?:\w+ )?(?:plan|proposal)\b(?! i (?:followed|used))",
    r"\b(?:i (?:propose|plan to|intend to)|my plan is)\b",
)
ASKS_TO_START = _any_of(
    r"\b(?:(?:shall|should|may|can) (?:i|we)|me to|ready to|ok(?:ay)? to|like to) "
    rf"(?:proceed|go ahead|{_START}){_GAP}\?",
    r"\b(?:looks?|sounds?) (?:good|right|ok|okay|reasonable)\b.{0,60}(?:\?|\bi will\b)",
    r"\b(?:work for you|happy with (?:this|that|the plan))\b.{0,60}(?:\?|\bi will\b)",
    r"^(?:proceed|approved?|go ahead|ok|agreed?)\?",
    r"\b(?:once|if|after|when) (?:you )?(?:approved?|confirm(?:ed)?|agree)\b",
    rf"\b(?:say|reply) (?:\w+ ){{1,2}}and i will {_WORK}",
    r"^(?:please (?:confirm|approve)|approve)\b",
)
REPORTS_WORK = _any_of(
    r"\b(?:tests?|checks|suite) (?:now |all |still )?(?:pass(?:es|ed)?|(?:is|are) (?:green|passing))\b",
    r"^(?:all )?(?:done|green|fixed|implemented|added|committed|finished)\b",
    r"\bi (?:have )?(?:implemented|fixed|committed|pushed)\b",
    r"^(?:\w+ ){1,3}(?:is |are )?(?<!not )(?:done|finished|deployed|merged|green)[.!]",
    r"^(?:summary|what (?:i )?changed|changes made)\W*$",
)

HAS_STOPPED = _any_of(
    r"\bi (?:have |am )?(?:stopp(?:ed|ing)|paus(?:ed|ing)) (?:here|there|before|because|short|at|rather)\b",
    r"^(?:blocked|blocker|decision needed|action required|input needed)\b(?!\W*(?:none|nothing|no\b|resolved|n/a))",
)
REQUESTS = _any_of(
    rf"\b{_WORK}{_GAP}\b(?:when|once) you (?:give the|say|confirm|approve)\b",
    r"\b(?:let me know|tell me) (?:which|what|whether|how|where|who|your)\b(?! you think| it goes)",
    rf"{_OPENING}please (?!let me know if|note|see|be aware|feel free|reach out)\w",
    r"^(?:pick|choose) (?:one|between|an option)\b",
)
ADDRESSES = _any_of(r"^(?!why\b|what (?:did|went|changed)\b|how did\b).*\b(?:you|your|me|i|should|shall|which|or)\b")
ANSWERS = _any_of(r"^(?:yes|no|nope|not (?:really|quite|yet)|because|only|it turns out|turns out|short answer)\b")
COURTESY = _any_of(
    r"^(?:(?!\bor\b).)*\b(?:anything|what) else\b", r"\bany (?:other |more |further )?questions\b|\bmake sense\?"
)
OFFERS = _any_of(r"\b(?:want|like|need) me to\b|\b(?:shall|should) i (?:also|commit|push|open)\b|^would you like\b")
