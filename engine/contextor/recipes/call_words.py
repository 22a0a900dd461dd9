"""Words for made-up functions: so many that copying a name is easier than memorising it."""

import random


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Each verb, then the synonyms that a comment may use for it.
VERBS = {
    verb: tuple(synonyms)
    for verb, *synonyms in (
        entry.split("/")
        for entry in _words(
            "get/fetch/retrieve fetch/get/download load/read/open read/load save/store/write "
            "write/save store/save/persist send/dispatch/deliver create/make/add make/create/build "
            "build/make/construct generate/create/produce compute/calculate/get calc/calculate "
            "calculate/compute/get delete/remove/erase remove/delete/drop drop/remove/discard "
            "add/insert/append insert/add update/change/modify set/change/update find/locate/get "
            "lookup/find search/find parse/read/decode format/render render/draw/display "
            "show/display display/show draw/paint/render validate/check/verify check/verify/test "
            "verify/check/confirm clean/tidy/sanitize normalize/standardize convert/transform "
            "process/handle handle/process apply/use run/execute/start start/begin/launch "
            "stop/halt/end open/start close/shut reset/clear clear/reset/empty merge/combine "
            "split/divide copy/duplicate/clone move/relocate rename/relabel upload/push/send "
            "download/fetch/pull export/dump publish/post/release notify/alert log/record "
            "record/log/track register/enroll cancel/abort/void approve/accept reject/decline/deny "
            "schedule/plan/book archive/shelve restore/recover refresh/reload sync/synchronize "
            "encode/serialize decode/deserialize encrypt/encipher compress/zip/shrink "
            "resize/scale scale/resize estimate/guess/predict predict/forecast rank/grade "
            "summarize/condense extract/pull collect/gather charge/bill refund/reimburse "
            "lock/freeze unlock/release enable/activate disable/deactivate assign/allocate "
            "submit/send scan/inspect plot/chart/graph train/fit evaluate/assess resolve/settle "
            "prepare/ready repair/fix/mend ship/dispatch reserve/book/hold measure/gauge "
            "translate/localize trim/shorten rotate/turn attach/link describe/explain"
        )
    )
}
# Verbs that are called for their result. The others are called for their effect.
PRODUCING_VERBS = _words(
    "get fetch load read create make build generate compute calc calculate find lookup search "
    "parse format render clean normalize convert process copy encode decode encrypt compress "
    "resize scale estimate predict rank summarize extract evaluate measure translate trim rotate "
    "describe split prepare"
)
THINGS = _words(
    "user order invoice customer product report account ticket task job event payment session "
    "config record image file document book student player item cart post comment node graph "
    "model request response packet device sensor vehicle booking recipe song playlist movie "
    "employee project contract shipment parcel receipt coupon profile album article page row "
    "table column frame board card deck enemy level tile shape polygon route trip flight hotel "
    "room guest patient doctor course lesson exam grade loan wallet trade asset backup snapshot "
    "server client worker batch sample signal chart widget window menu form field rule policy "
    "alert entry member team match vendor plant animal track camera robot lead claim survey "
    "package plugin template layer cluster bucket draft review reminder meeting channel thread"
)
QUANTITIES = _words(
    "price amount total count size width height radius rate tax discount score weight distance "
    "speed age year month day limit offset index depth length duration balance fee cost salary "
    "quantity temperature volume area angle factor percent budget margin interest bonus port "
    "capacity threshold priority hours minutes seconds rating tip pressure voltage"
)
TEXTS = _words(
    "name title text message email url path address label subject body token password key query "
    "username filename slug code phone city country language color status category tag prefix "
    "host note header line word sentence currency unit role topic reason folder pattern"
)
MODIFIERS = _words(
    "new old current default daily monthly final raw main next last first active pending local "
    "remote full base net average latest temp shared public weekly primary annual"
)
QUALITIES = _words(
    "valid active ready empty expired overdue complete eligible visible allowed stale urgent "
    "available blocked duplicate premium safe broken recent open paid verified healthy late"
)
ROLES = _words(
    "Manager Service Store Client Tracker Builder Handler Registry Engine Repository Processor "
    "Queue Cache Controller"
)
FLAGS = _words("verbose force strict dry_run recursive overwrite quiet debug cached silent urgent")
SETTINGS = _words(
    "timeout retries limit precision indent depth workers delay attempts padding seed"
)
STRINGS = _words(
    "alice bob admin hello en fr EUR USD red draft done Paris main test out.txt data.csv "
    "report.pdf /tmp localhost a@b.com guest high Welcome v2 abc123 north"
)
NUMBERS = _words("0 1 2 3 4 5 7 8 10 12 15 20 25 30 42 50 60 64 100 250 500 2024 0.5 0.2 1.5 9.99")


def plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2] not in "aeiou":
        return noun[:-1] + "ies"
    if noun.endswith(("ss", "us", "x", "ch", "sh")):
        return noun + "es"
    return noun if noun.endswith("s") else noun + "s"


def literal(rng: random.Random, noun: str) -> str:
    """A value that suits a variable whose name ends in `noun`."""
    if noun in QUANTITIES:
        return rng.choice(NUMBERS)
    if noun in TEXTS:
        return repr(rng.choice(STRINGS))
    key = rng.choice(("id", *QUANTITIES))
    return rng.choice([f"{{'{key}': {rng.randint(1, 99)}}}", repr(rng.choice(STRINGS)), "{}"])
