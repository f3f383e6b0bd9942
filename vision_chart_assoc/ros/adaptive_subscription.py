"""Subscriptions that take on the type and the QoS of whoever publishes."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

from vision_chart_assoc.diagnostics.findings import Fault, Finding
from vision_chart_assoc.ros.base_node import BaseNode, message_type
from vision_chart_assoc.sensors.roles import OUR_OWN, SETTINGS, TYPES, Role

_LATCHED = (Role.MARKS, Role.TRANSFORMS, Role.CAMERA_INFO)
_STREAMS = (Role.IMU, Role.HEADING, Role.FIX, Role.CAMERA_INFO, Role.JOINTS)
"""Best effort unless latched: one lost sample is harmless, but waiting for it to be resent holds up the rest."""
_DEPTHS = {Role.IMAGE: 1, Role.CAMERA_INFO: 5, Role.MARKS: 5}


class _Link(NamedTuple):
    topic: str
    type: str
    reliable: bool
    latched: bool


class AdaptiveSubscription:
    """Under default DDS settings large frames only get through reliably, yet a reliable subscriber hears nothing
    from a best-effort publisher. So no one profile will do."""

    def __init__(
        self, node: BaseNode, role: Role, topic: str, callback: Callable[[Any], None], wanted: bool = True
    ) -> None:
        self._node = node
        self._role = role
        self._callback = callback
        self._name = topic
        self.topic = node.resolve_topic_name(topic)
        self.wanted = wanted
        self._subscriptions: dict[_Link, Any] = {}
        self._unreadable_type = ""
        node.ticks.append(self.update)
        self.update()

    @property
    def best_effort(self) -> bool:
        return any(not link.reliable and self._node.count_publishers(link.topic) for link in self._subscriptions)

    def update(self) -> None:
        """Subscribes again if the publishers' topic, type or QoS has changed."""
        self._unreadable_type = ""
        links = self._links() if self.wanted else set()
        for link in self._subscriptions.keys() - links:
            self._node.destroy_subscription(self._subscriptions.pop(link))
        for link in links - self._subscriptions.keys():
            qos = QoSProfile(
                depth=_DEPTHS.get(self._role, 200),
                reliability=ReliabilityPolicy.RELIABLE if link.reliable else ReliabilityPolicy.BEST_EFFORT,
                durability=DurabilityPolicy.TRANSIENT_LOCAL if link.latched else DurabilityPolicy.VOLATILE,
            )
            # rclpy would warn that nothing will be received from a publisher that is about to be matched.
            quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
            self._subscriptions[link] = self._node.create_subscription(
                message_type(link.type), link.topic, self._callback, qos, event_callbacks=quiet
            )

    def ignored(self) -> list[Finding]:
        """For an optional input, whose silence is otherwise no fault."""
        if not self._unreadable_type:
            return []
        return [Finding(Fault.IGNORED, self._role, f"{self.topic} is a {self._unreadable_type}")]

    def explain(self, finding: Finding) -> Finding:
        """Adds what the ROS graph says to a finding that this input is silent."""
        if self._unreadable_type:
            return Finding(Fault.WRONG_TYPE, self._role, f"{self.topic} is a {self._unreadable_type}")
        if any(self._node.count_publishers(link.topic) for link in self._subscriptions):
            may_lose = self._role is Role.IMAGE and self.best_effort
            kind = "a best-effort publisher, whose large frames may be lost" if may_lose else "a publisher"
            return replace(finding, detail=f"{finding.detail} ({self.topic} has {kind})")
        others = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if set(types) & set(TYPES[self._role])
            and not re.search(OUR_OWN, name)
            and self._node.count_publishers(name)
        ]
        hint = (
            f"{SETTINGS.get(self._role, 'it')} could be {', '.join(others[:8])}" if others else "no topic has its type"
        )
        return replace(finding, detail=f"{finding.detail} ({self.topic} has no publisher; {hint})")

    def _links(self) -> set[_Link]:
        topics = [self.topic]
        if self._role is Role.IMAGE:  # Either name may be the one that was remapped.
            topics += [self._node.resolve_topic_name(f"{self._name}/compressed"), f"{self.topic}/compressed"]
        for topic in dict.fromkeys(topics):
            publishers = self._node.get_publishers_info_by_topic(topic)
            readable = [
                each for each in publishers if each.topic_type in TYPES[self._role] and message_type(each.topic_type)
            ]
            if readable:
                reliable = all(each.qos_profile.reliability == ReliabilityPolicy.RELIABLE for each in readable)
                latched = {each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in readable}
                return {self._link(topic, readable[0].topic_type, reliable, each) for each in latched}
            if publishers:
                self._unreadable_type = publishers[0].topic_type
        first_type, *other_types = TYPES[self._role]
        compressed = self._role is Role.IMAGE and self.topic.endswith("/compressed")
        usual = other_types[0] if compressed else first_type
        # Until there is a publisher, guess the usual kind, so that its first messages are not lost in a change.
        guess = self._link(self.topic, usual, reliable=True, latched=self._role is not Role.CAMERA_INFO)
        return {guess} if message_type(usual) and not self._unreadable_type else set()

    def _link(self, topic: str, type_: str, reliable: bool, latched: bool) -> _Link:
        latched &= self._role in _LATCHED
        return _Link(topic, type_, reliable and (latched or self._role not in _STREAMS), latched)
