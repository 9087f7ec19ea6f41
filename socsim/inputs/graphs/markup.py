"""Reads GraphML and GEXF, in any version's namespace. The readers in networkx know only some, and name no lines."""

import re
from contextlib import suppress
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from socsim.errors import InputError
from socsim.inputs.graphs.listing import Collector, Listing, Record
from socsim.inputs.text import as_utf8

LINE = " line"
"""Each element's line is kept under this attribute, a name that XML cannot have."""
DRAWING = {"r", "g", "b", "x", "y", "size"}
"""What Gephi adds to every node of a GraphML file."""
OTHER_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding=.(?!utf)([\w-]+)", re.IGNORECASE)


def read_markup(content: bytes, encoding: str | None, title: str) -> Listing:
    """Either format, as its first element says."""
    found = Collector(title)
    text = as_utf8(content, title, encoding or _declared_encoding(content))[0].decode()
    # The declaration has served, and a blank line above it would be an error.
    root = _tree(re.sub(r"\A(\s*)<\?xml[^>\n]*>", r"\1", text), found)
    graphs = root.findall("graph")
    if root.tag not in ("graphml", "gexf") or len(graphs) != 1:
        problem = f"{title} has {len(graphs)} <graph> elements within <{root.tag}>."
        raise InputError(f"{problem} Save one network as GraphML or GEXF.")
    return _graphml(root, graphs[0], found) if root.tag == "graphml" else _gexf(graphs[0], found)


def _declared_encoding(content: bytes) -> str | None:
    """A file that was saved again as UTF-8 often still declares its old encoding."""
    if (declared := OTHER_ENCODING.match(content)) and "\ufffd" in content.decode(errors="replace"):
        with suppress(LookupError):
            "text".encode(declared[1].decode())
            return declared[1].decode()
    return None


def _tree(document: str, found: Collector) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        builder.start(tag.rpartition(":")[2], attributes | {LINE: str(parser.CurrentLineNumber)})

    def refuse_entity(*_: object) -> None:
        problem = "this defines an XML entity, which can expand without limit. Remove the <!DOCTYPE ...> around it."
        raise found.mistake(parser.CurrentLineNumber, problem)

    parser.StartElementHandler, parser.EndElementHandler = start, lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    parser.buffer_text = parser.specified_attributes = True  # A DOCTYPE's default values would multiply too.
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        problem = f"this is not valid XML ({expat.ErrorString(error.code)}). Correct it, or export the file again."
        raise found.mistake(error.lineno, problem) from None
    return builder.close()


def _graphml(root: Element, graph: Element, found: Collector) -> Listing:
    for hyperedge in graph.iter("hyperedge"):
        raise found.mistake(_line(hyperedge), "a hyperedge joins more than two nodes. List its pairs as edges.")
    keys = root.findall("key")
    names = {key.get("id"): key.get("attr.name", key.get("id", "")) for key in keys}
    node_defaults, edge_defaults = (
        _defaults([key for key in keys if key.get("for", "all") in (kind, "all")], names) for kind in ("node", "edge")
    )

    def values(element: Element, defaults: Record) -> Record:
        plain = (data for data in element.findall("data") if not len(data))  # yEd keeps its drawing in elements.
        return defaults | {names.get(data.get("key"), data.get("key", "")): data.text for data in plain}

    for node in graph.iter("node"):
        record = values(node, node_defaults)
        if label := node.findtext("data//NodeLabel"):
            record.setdefault("label", label)
        if record.keys() >= DRAWING:
            record = {name: value for name, value in record.items() if name not in DRAWING}
        found.node(_line(node), node.get("id"), record)
    directed = graph.get("edgedefault", "").lower() == "directed"
    for edge in graph.iter("edge"):
        is_arrow = edge.get("directed", str(directed)).lower() in ("true", "1")
        found.edge(_line(edge), edge.get("source"), edge.get("target"), is_arrow, values(edge, edge_defaults))
    return found.listing(directed)


def _gexf(graph: Element, found: Collector) -> Listing:
    if graph.get("mode") == "dynamic":
        found.notes.append("It changes over time. Every edge is taken to last, and every attribute at its last value.")
    names, defaults = _declared_in_gexf(graph, "node")
    for node in graph.iter("node"):
        label: Record = {"label": node.get("label")} if "label" in node.attrib else {}
        found.node(_line(node), node.get("id"), label | defaults | _attvalues(node, names))
    names, defaults = _declared_in_gexf(graph, "edge")
    usual = graph.get("defaultedgetype", "undirected").lower()
    for edge in graph.iter("edge"):
        record = defaults | _attvalues(edge, names)
        own = [record.pop(name) for name in list(record) if name.lower() == "weight"]
        record["weight"] = own[0] if own else edge.get("weight")
        is_arrow = edge.get("type", usual).lower() == "directed"
        found.edge(_line(edge), edge.get("source"), edge.get("target"), is_arrow, record)
    return found.listing(usual == "directed", usual_weight="1")


def _declared_in_gexf(graph: Element, kind: str) -> tuple[dict[str | None, str], Record]:
    declared = graph.findall(f"attributes[@class='{kind}']/attribute")
    names = {each.get("id"): each.get("title", each.get("id", "")) for each in declared}
    return names, _defaults(declared, names)


def _attvalues(element: Element, names: dict[str | None, str]) -> Record:
    given = ((each.get("for", each.get("id", "")), each.get("value")) for each in element.findall("attvalues/attvalue"))
    return {names.get(key, key): value for key, value in given}


def _defaults(declared: list[Element], names: dict[str | None, str]) -> Record:
    return {names[each.get("id")]: each.findtext("default") for each in declared if each.find("default") is not None}


def _line(element: Element) -> int:
    return int(element.attrib[LINE])
