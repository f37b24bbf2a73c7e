#pragma once

namespace skr {

/// A doubly linked list through its nodes' `previous` and `next` fields.
template <class Node>
struct IntrusiveList {
  Node* head = nullptr;

  void push(Node& node) {
    node.previous = nullptr;
    node.next = head;
    if (head != nullptr) {
      head->previous = &node;
    }
    head = &node;
  }

  void remove(Node& node) {
    (node.previous != nullptr ? node.previous->next : head) = node.next;
    if (node.next != nullptr) {
      node.next->previous = node.previous;
    }
  }
};

}  // namespace skr
