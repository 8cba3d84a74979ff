"""Every public parameter, return value and result field is documented."""

import inspect

import griffe
import pytest

import algstat_widgets
from scripts.reference import MODULES, load_package


@pytest.fixture(scope="module")
def package():
    return load_package()


def list_documented_names(member, *section_kinds):
    sections = member.docstring.parsed if member.docstring else []
    return {
        entry.name.lstrip("*\\")
        for section in sections
        if section.kind.value in section_kinds
        for entry in section.value
        if entry.description.strip()
    }


def list_parameter_names(function):
    names = (parameter.name for parameter in function.parameters)
    return {name for name in names if name not in ("self", "cls") and not name.startswith("_")}


def find_function_faults(function):
    documented = list_documented_names(function, "parameters", "other parameters")
    yield from (f"parameter {name}" for name in list_parameter_names(function) - documented)
    kinds = {section.kind.value for section in function.docstring.parsed}
    if str(function.returns) != "None" and not kinds & {"returns", "yields"}:
        yield "Returns"


def find_class_faults(class_):
    documented = list_documented_names(class_, "parameters", "attributes")
    documented |= {
        name for base in class_.mro() for name in list_documented_names(base, "attributes")
    }
    if "__init__" in class_.members:
        missing = list_parameter_names(class_["__init__"]) - documented
        yield from (f"parameter or field {name}" for name in missing)
    for name, member in class_.members.items():
        if name.startswith("_") or member.is_alias:
            continue
        is_override = any(name in base.members for base in class_.mro())
        if member.is_function or "property" in member.labels:
            if member.docstring or not is_override:
                yield from (f"{name}: {fault}" for fault in find_faults(member))
        elif member.is_attribute and name not in documented and not member.docstring:
            is_field = "instance-attribute" in member.labels or isinstance(
                member.value, griffe.ExprCall
            )
            if is_field and not is_override and not name.isupper():
                yield f"attribute {name}"


def find_faults(member):
    if not member.docstring:
        yield "docstring"
    elif member.is_function:
        yield from find_function_faults(member)
    elif member.is_class:
        yield from find_class_faults(member)


@pytest.mark.parametrize("module_name", MODULES)
def test_public_names_are_documented(package, module_name):
    module = package[module_name]
    names = module.exports or [
        name for name, member in module.members.items() if member.is_public and not member.is_alias
    ]
    members = [module[str(name)] for name in names]
    members = [member for member in members if member.is_function or member.is_class]
    assert members
    faults = [f"{member.name}: {fault}" for member in members for fault in find_faults(member)]
    assert not faults, "Undocumented:\n" + "\n".join(faults)


@pytest.mark.parametrize("module_name", algstat_widgets.__all__)
def test_signatures_evaluate_as_in_jupyters_help(module_name):
    module = getattr(algstat_widgets, module_name)
    members = [getattr(module, name) for name in module.__all__]
    members += [
        value for member in members if inspect.isclass(member) for value in vars(member).values()
    ]
    functions = list(filter(inspect.isfunction, members))
    assert functions
    for function in functions:
        inspect.signature(function)  # raises NameError for a name imported under TYPE_CHECKING
