"""What a test's name may give as its case, in words that continue "when"."""

import re
from collections.abc import Sequence

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.circumstances import ONE_MARK, circumstances_of, has_one_mark
from palm.engines.search.codec import Codec
from palm.engines.search.outcome import call_key
from palm.engines.search.purposes import Purpose
from palm.engines.search.shapes.buffers import Length
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.records import Struct
from palm.engines.search.shapes.scalars import Character, Integer
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS
from palm.engines.search.specimen import Specimen
from palm.engines.search.spoken_calls import command_of, is_a_command, texts_given
from palm.engines.search.spoken_outcomes import is_refusal, speak_outcome
from palm.engines.search.words import has_word, words_of

_MOST_OPTIONS = 2
_NEWNESS = (" is new", "newly made", "default constructed", "just initialised")
_RANGE = re.compile(r" is (?:below|above|at least|at most|not) ")
_NO_PLACE_FOR_ERRORS = re.compile(r"(?:out_?)?err(?:or)?(?:_?(?:out|ptr|msg|message))? is null", re.IGNORECASE)


def is_about_newness(case: str) -> bool:
    return case.endswith(_NEWNESS)


class Cases:
    def __init__(self, catalog: Catalog, specimen: Specimen, purpose: Purpose) -> None:
        self.call = specimen.calls[-1]
        self.own = circumstances_of(catalog, specimen)
        self.outcome = speak_outcome(catalog, specimen)
        self._catalog = catalog
        self._specimen = specimen
        self._purpose = purpose
        self._appraisal = specimen.appraisal
        self.operation = catalog.operations[self.call.operation]
        self.command = command_of(catalog, specimen.calls, len(specimen.calls) - 1)
        self._is_a_command = is_a_command(catalog, specimen.calls, len(specimen.calls) - 1)
        self.texts = [value for value in self.call.arguments if isinstance(value, bytes)]
        self.refuses = is_refusal(self.outcome) or self.gives_only_a_status()

    def causes(self) -> list[str]:
        """Those that the source or an experiment gives, the surest first. Some may be empty."""
        own, nulls = self.own, self.nulls()
        failures = [words for words in own.unusual if words.endswith(" fails")]
        failures = [words for words in own.switches if words.endswith(" fails")] or failures
        reasons = [self.cause(), *self.relations()[:1]]
        # What a comparison looks at inside its two objects is known only to its source.
        reasons = reasons[::-1] if self.operation.compares_objects else reasons
        causes = [
            *failures,
            *nulls,
            self._lack_of_input(),
            self._appraisal.room.words,
            self._malformed(),
            *reasons,
            *own.switches,
        ]
        is_given_twice = any(words.endswith(" itself") for words in own.relations)
        # Where the change makes a call refuse anything, no property of the input is to blame.
        if self._appraisal.causes.now_refuses_anything and not (nulls or own.unusual or own.steps or is_given_twice):
            causes = [self.no_nulls()]
        elif self._appraisal.causes.now_refuses_any_text and len(self._text_names()) == 1 and self._is_plain():
            causes = [f"{self._text_names()[0]} is not empty"]
        elif self._purpose.present and self.refuses and not (self.texts or nulls):
            causes = [self._purpose.present, *causes]
        # What is wrong with a text shows in the text, but not what is wrong with the objects that a call is given.
        if self.refuses and not self.texts and (self._specimen.is_direct or not self._appraisal.differing):
            reason = self._purpose.reason_to_leave
            is_understood = self._specimen.is_direct or reason.endswith(" is missing")
            causes += [self._purpose.remark, reason if is_understood and not self._is_belied(reason) else ""]
        return causes

    def _lack_of_input(self) -> str:
        if name := self._appraisal.causes.too_short:
            return f"{name if len(name) > 1 else 'input'} is too short"
        room = self._appraisal.room.words
        is_a_cramped_decoder = room and has_word(self.operation.name, roles.DECODES)
        codec = Codec.of(self.operation) if is_a_cramped_decoder else Codec.encoder_of(self.operation)
        if codec is None or self.call.arguments[codec.source] != b"":
            return ""
        # With more room an empty input gives something else, so it is not the cause by itself.
        return " and ".join(filter(None, [f"{self.operation.members.items[codec.source].name} is empty", room]))

    def _malformed(self) -> str:
        """What is wrong with encoded bytes cannot be told from how they look."""
        is_alone = len(self._specimen.calls) == 1 and not self._appraisal.differing and not self.cause()
        is_decoder = has_word(self.operation.name, roles.DECODES) and len(self.texts) == 1 and self.texts[0]
        given = zip(self.operation.members.items, self.call.arguments, strict=False)
        numbers = (value for member, value in given if not isinstance(member.shape, Length))
        has_odd_number = any(isinstance(value, int) and value <= 0 for value in numbers)
        is_the_input = is_alone and not has_odd_number and not self.nulls() and not self._appraisal.room.words
        return "input is malformed" if self.refuses and is_decoder and is_the_input else ""

    def idle_dictionary(self) -> str:
        """What an encoder made of a text alone does not refer to any."""
        decoder = Codec.of(self.operation, beside_others=True)
        is_given = decoder is not None and decoder.dictionary is not None and self.call.arguments[decoder.dictionary]
        return "dictionary is not needed" if is_given else ""

    def options(self) -> str:
        """The few fields that the test has to set in a struct of its own."""
        fields: list[str] = []
        for call in self._specimen.calls:
            for member, value in zip(
                self._catalog.operations[call.operation].members.items, call.arguments, strict=False
            ):
                shape = without_null(member.shape)
                shape = shape.target if isinstance(shape, Indirect) else shape
                fields += shape.describe_set_fields(value) if isinstance(shape, Struct) and value else ()
        return " and ".join(map(_without_repeats, fields)) if len(fields) <= _MOST_OPTIONS else ""

    def hints(self, telling: Sequence[str]) -> list[str]:
        # A remark in a helper is in the helper's terms, so the inputs come first there.
        early = int(not self._specimen.is_direct)
        inner = "" if self.texts else self._in_the_calls_terms()
        return [
            inner,
            self._argument_at_the_limit(),
            *self.own.keywords,
            *telling[:early],
            self._purpose.remark,
            *telling[early:],
        ]

    def _argument_at_the_limit(self) -> str:
        """Its comment says that the test lies at that limit, so the name gives the value that does."""
        subject = self._purpose.inner_words.partition(" is ")[0] if self._purpose.is_at_a_limit else ""
        given = zip(self.operation.members.items, self.call.arguments, strict=False)
        numbers = ((one, value) for one, value in given if isinstance(one.shape, Integer) and not one.shape.has_effect)
        named = (
            f"{one.name} {one.shape.describe(value)}" for one, value in numbers if words_of(one.name) == subject.split()
        )
        return next(named, "") if self._specimen.is_direct and len(self._specimen.calls) > 1 else ""

    def last_resorts(self) -> list[str]:
        # One mark that other outcomes share is a false reason, where the whole text is at least a true one.
        own = self.own
        whole = [words for words in own.unusual if not ONE_MARK.fullmatch(words)]
        # Where nothing in the inputs stands out, the function's own condition is the only cause that is known.
        inner = self._purpose.inner_words if self.refuses and self._specimen.is_direct and not whole else ""
        is_about_a_text = any(text not in PLAIN_WORDS for text in self.texts)
        inner = "" if inner.endswith((" set", " zero", " null")) or is_about_a_text else inner
        whole += [words for words in own.unusual if ONE_MARK.fullmatch(words) and has_one_mark(self._specimen)]
        # All that a new object is not says less than that it is new.
        if self._condition() and not self.cause() and not self.texts and any(map(is_about_newness, own.state)):
            return own.state
        resorts = [self._condition(), inner, *whole, *own.overload, *own.kinds, *own.exact, *own.unusual]
        return resorts if any(resorts) else own.state

    def _condition(self) -> str:
        """A helper's names mean nothing to a reader of the test, unless the test's own call has them too."""
        words, members = self._purpose.words, self.operation.members.items
        is_about_an_argument = any(words.startswith(" ".join([*words_of(one.name), "is"])) for one in members)
        is_understood = self._specimen.is_direct or self._purpose.names_a_limit or is_about_an_argument
        is_idle = any(words_of(words) == [*words_of(name), "is", "null"] for name in self._appraisal.causes.idle)
        # The text that an earlier step was given says the same in the caller's terms.
        is_idle |= self._purpose.reads_a_field and bool(self.own.steps) and self._has_a_telling_earlier_text()
        is_fit = not is_idle and not self._is_belied(words) and not self._names_its_only_argument()
        return words if is_understood and is_fit and not (self._is_a_command and self.command in words) else ""

    def _has_a_telling_earlier_text(self) -> bool:
        earlier = (one for call in self._specimen.calls[:-1] for one in call.arguments if isinstance(one, bytes))
        return not self.texts and bool(self.own.unusual) and any(not text.isalnum() for text in earlier if text)

    def _is_belied(self, words: str) -> bool:
        """A field or a local variable may be null where the parameter of the same name is not."""
        given = zip(self.operation.members.items, self.call.arguments, strict=False)
        present = (one.name for one, value in given if value is not None)
        return any(words_of(words) == [*words_of(name), "is", "null"] for name in present)

    def cause(self) -> str:
        return "" if " is not " in self._condition() and not self.refuses else self._condition()

    def nulls(self) -> list[str]:
        """Where a call goes ahead, a null is only an option that the test leaves out."""
        nulls = self.own.nulls if self._specimen.is_direct or self.refuses else []
        # A caller who does not ask what went wrong is not what makes it go wrong.
        nulls = [words for words in nulls if not _NO_PLACE_FOR_ERRORS.fullmatch(words) or words == self.cause()]
        is_idle = not self._appraisal.shows_a_change and not self._specimen.outcome.seen.get(
            call_key(len(self._specimen.calls) - 1, 0)
        )
        if (self.refuses or is_idle) and len(nulls) == 2:
            return [f"{' and '.join(words.removesuffix(' is null') for words in nulls)} are null"]
        return sorted(nulls, key=lambda words: words != self.cause())

    def relations(self) -> list[str]:
        is_surprise = self.refuses and not self._appraisal.differing
        relations = [words for words in self.own.relations if not (words.endswith("present") and is_surprise)]
        return [] if self.outcome.endswith(" itself") else relations

    def _text_names(self) -> list[str]:
        return [name for name, text in texts_given(self.operation, self.call) if text]

    def _is_plain(self) -> bool:
        return not (self.nulls() or self.own.steps or self.own.relations) and any(map(PLAIN_WORDS.count, self.texts))

    def _names_its_only_argument(self) -> bool:
        """A named constant or a character says more than the range that it lies in."""
        shapes = [member.shape for member in self.operation.members.items if member.name != "this"]
        if len(shapes) != 1 or not _RANGE.search(self._purpose.words):
            return False
        value = self.call.arguments[-1]
        return isinstance(shapes[0], Character) or (isinstance(shapes[0], Integer) and shapes[0].has_a_name_for(value))

    def no_nulls(self) -> str:
        names = [member.name for member in self.operation.members.items if member.shape.type.kind == "pointer"]
        if len(names) not in (1, 2) or self._appraisal.causes.has_an_indifferent_text:
            return "input is valid"
        return f"{' and '.join(names)} {'is' if len(names) == 1 else 'are'} not null"

    def gives_only_a_status(self) -> bool:
        """A call that is there to change an object, changes none and answers a number other than zero."""
        operation, specimen = self.operation, self._specimen
        status = specimen.outcome.seen.get(call_key(len(specimen.calls) - 1, 0))
        has_no_object = operation.changes_first and operation.acts_on(self.call) is None
        is_unchanged = any(key.startswith("p") for key in specimen.keys) and not self._appraisal.shows_a_change
        is_status = isinstance(operation.result.shape, Integer) and not roles.prints(operation.name)
        return is_status and bool(status) and (is_unchanged or has_no_object)

    def _in_the_calls_terms(self) -> str:
        """A helper's `child is first child` is understood in a test of `delete_child`."""
        words = self._purpose.inner_words.split()
        is_shared = bool(words) and words[0] in words_of(self.operation.name)[1:]
        return self._purpose.inner_words if is_shared and words[-1] not in ("set", "null", "zero") else ""


def _without_repeats(setting: str) -> str:
    """`checksumFlag is LIB_checksumEnabled` gives "checksum is enabled"."""
    field, _, value = (words_of(part) for part in setting.partition(" is "))
    shared = [word for word in field if word in value]
    rest = value[value.index(shared[-1]) + 1 :] if shared else []
    return " ".join([*shared, "is", *rest]) if rest else setting
