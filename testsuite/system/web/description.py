"""Holds replies against an OpenAPI description, and remembers which operations have succeeded."""

import re
from urllib.parse import urlsplit

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match


class Description:
    def __init__(self, document):
        self.document, self.validators, self.succeeded = document, {}, set()
        self.base = document["servers"][0]["url"]
        self.operations = [(method.upper(), self.base + path, self.expand(operation))
                           for path, item in document["paths"].items() for method, operation in item.items()]
        self.schemas = self.expand(document["components"]["schemas"])

    def expand(self, node):
        """Without references, and with each allOf folded into its object."""
        if isinstance(node, list):
            return [self.expand(item) for item in node]
        if not isinstance(node, dict):
            return node
        node = {key: self.expand(value) for key, value in node.items()}
        if "$ref" in node:
            _, _, kind, name = node.pop("$ref").split("/")
            node = self.expand(self.document["components"][kind][name]) | node
        for part in node.pop("allOf", []):
            node["properties"] = part["properties"] | node.get("properties", {})
            node["required"] = part.get("required", []) + node.get("required", [])
        if "properties" in node:  # the description leaves room for later releases; this one must describe all
            node.setdefault("additionalProperties", False)
        return node

    def schema_faults(self, value, schema):
        if id(schema) not in self.validators:
            Draft202012Validator.check_schema(schema)
            self.validators[id(schema)] = Draft202012Validator(schema)
        error = best_match(self.validators[id(schema)].iter_errors(value))
        return [f"{error.json_path}: {error.message[:300]}"] if error else []

    def response_to(self, method, target, status):
        """What is described for that request and status, or None."""
        for described, path, operation in self.operations:
            if described == method and re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), urlsplit(target).path):
                if status < 300:
                    self.succeeded.add(operation["operationId"])
                return operation["responses"].get(str(status)) or operation["responses"].get(f"{status // 100}XX")
        if status in (400, 401, 404, 405):
            return {"content": {"application/json": {"schema": self.schemas["Error"]}}}
        return None

    def faults(self, method, target, reply):
        response = self.response_to(method, target, reply.status)
        if not response:
            return [f"the status {reply.status} is not described"]
        if reply.type not in response["content"]:
            return [f"the type {reply.type} is not described for {reply.status}"]
        faults = [f"it lacks {name}" for name in response.get("headers", {}) if name not in reply.headers]
        if reply.status not in (400, 413) and not 3 <= int(reply.headers.get("X-Refresh-Seconds", 0)) <= 30:
            faults.append("it lacks X-Refresh-Seconds")
        if reply.type == "application/json":
            faults += self.schema_faults(reply.json, response["content"][reply.type]["schema"])
            if reply.status >= 400 and "description" in response and reply.json["code"] not in response["description"]:
                faults.append(f"{reply.json['code']} is no code of {reply.status}")
        return faults

    def untried(self, tag):
        return [operation["operationId"] for _, _, operation in self.operations
                if operation["tags"] == [tag] and operation["operationId"] not in self.succeeded]
