"""Gates as JUnit XML, which CI systems show as tests."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from attrition.scoring.gates import GateCheck, GateResult
from attrition.scoring.summary import Summary

# XML 1.0 cannot hold these even as references.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def _text(value: object) -> str:
    return _NOT_XML.sub(lambda match: match[0].encode("unicode_escape").decode(), str(value))


def junit_xml(summary: Summary, result: GateResult, rules: Sequence[GateCheck]) -> bytes:
    """A test case for each check, and for each of an audit's `rules`. A failed turn is a result, not a failed test."""
    checks = list(dict.fromkeys((*result.checks, *rules)))
    errors, skipped = (sum(check.outcome == outcome for check in checks) for outcome in ("incomplete", "skipped"))
    failures = sum(not check.passed for check in checks) - errors - skipped
    counts = {"tests": str(len(checks)), "failures": str(failures), "errors": str(errors)}
    root = Element("testsuites", counts, name="attrition")
    suite = SubElement(root, "testsuite", counts, name=_text(summary.model or summary.run), skipped=str(skipped))
    properties = SubElement(suite, "properties")
    facts = {"run": summary.run, "sessions": summary.sessions, "completed": summary.completed, **summary.metrics}
    for name, value in facts.items():
        if value is not None:
            SubElement(properties, "property", name=name, value=_text(value))
    for check in checks:
        case = SubElement(suite, "testcase", classname="attrition", name=_text(check.name))
        message = _text(check.message)
        if check.passed:
            SubElement(case, "system-out").text = message
        elif check.outcome == "skipped":
            SubElement(case, "skipped", message=message)
        elif check.outcome == "incomplete":
            causes = (f"Session {each.session}: {each.reason}. {each.detail}".strip() for each in summary.incomplete)
            SubElement(case, "error", type=check.outcome, message=message).text = _text("\n".join(causes)) or message
        else:
            SubElement(case, "failure", type=check.outcome, message=message).text = message
    if result.warnings:
        SubElement(suite, "system-err").text = _text("\n".join(result.warnings))
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))
