"""Queries one partition of a DynamoDB index in order of time. It has no way to scan."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import boto3
from boto3.dynamodb.types import Binary, TypeDeserializer
from botocore.exceptions import BotoCoreError, ClientError

from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.storage.aws import PATIENCE, cause_of

Item = dict[str, Any]
Bound = str | int

_ADVICE = {
    "ResourceNotFoundException": "check ORACLE_DYNAMODB_TABLE, ORACLE_DYNAMODB_INDEX and the AWS region",
    "ValidationException": "check ORACLE_DYNAMODB_INDEX, _PARTITION and _ATTRIBUTES against the index's keys",
    "AccessDeniedException": "allow dynamodb:Query on the index",
    "NoRegionError": "set AWS_DEFAULT_REGION",
}


@dataclass(frozen=True, slots=True)
class Page:
    items: list[Item]  # may be empty although more follow
    next_key: Item | None  # plain JSON, so that it can be kept in a cursor


class TimeIndex:
    def __init__(self, table: str, index: str, partition: tuple[str, str], time_attribute: str) -> None:
        self._table = table
        self._index = index
        self._partition = partition
        self._time_attribute = time_attribute
        try:
            self._client = boto3.client("dynamodb", config=PATIENCE)
        except BotoCoreError as error:
            raise self._unreadable(error) from None

    def newest(self, after_key: Item | None) -> Page:
        return self._query("#p = :p", {}, after_key, Limit=1, ScanIndexForward=False)

    def between(self, low: Bound, high: Bound, after_key: Item | None) -> Page:
        kind = "S" if isinstance(low, str) else "N"
        bounds = {":low": {kind: str(low)}, ":high": {kind: str(high)}}
        return self._query("#p = :p AND #t BETWEEN :low AND :high", bounds, after_key)

    def _query(self, condition: str, bounds: Item, after_key: Item | None, **options: Any) -> Page:
        attribute, value = self._partition
        if after_key:
            options["ExclusiveStartKey"] = _with_binary(after_key, bytes.fromhex)
        try:
            answer = self._client.query(
                TableName=self._table,
                IndexName=self._index,
                KeyConditionExpression=condition,
                ExpressionAttributeNames={"#p": attribute} | ({"#t": self._time_attribute} if bounds else {}),
                ExpressionAttributeValues={":p": {"S": value}, **bounds},
                **options,
            )
        except (BotoCoreError, ClientError) as error:
            raise self._unreadable(error) from None
        items = [_plain(TypeDeserializer().deserialize({"M": item})) for item in answer.get("Items", [])]
        return Page(items, _with_binary(answer.get("LastEvaluatedKey", {}), bytes.hex) or None)

    def _unreadable(self, error: BotoCoreError | ClientError) -> OracleError:
        cause = cause_of(error)
        advice = f": {_ADVICE[cause]}" if cause in _ADVICE else ""
        return OracleError(f"the index {self._index} of {self._table} cannot be read ({cause}){advice}")


def _with_binary(key: Item, convert: Any) -> Item:
    return {name: {"B": convert(value["B"])} if "B" in value else value for name, value in key.items()}


def _plain(value: Any) -> Any:
    """A fraction becomes text, not a float, so that a Slack `ts` keeps every digit."""
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else f"{value:f}"
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, set):
        return sorted(map(_plain, value), key=str)
    return None if isinstance(value, Binary) else value
