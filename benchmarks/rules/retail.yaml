# Rules written from the retail policy of tau2-bench, to measure team rules by.
rules:
  authenticate-first:
    says: Authenticate the user by locating their user id via email, or via name and zip code.
    calling:
      - cancel_pending_order
      - exchange_delivered_order_items
      - modify_pending_order_address
      - modify_pending_order_items
      - modify_pending_order_payment
      - modify_user_address
      - return_delivered_order_items
    only_after: [find_user_id_by_email, find_user_id_by_name_zip]
  only-delivered-orders:
    says: An order can only be returned or exchanged if its status is delivered.
    calling: [return_delivered_order_items, exchange_delivered_order_items]
    only_if: >-
      last.get_order_details.order_id != input.order_id ? input.unknown :
      last.get_order_details.status == 'delivered'
  refund-to-original-or-gift-card:
    says: The refund must either go to the original payment method, or an existing gift card.
    calling: return_delivered_order_items
    only_if: >-
      last.get_order_details.order_id != input.order_id ? input.unknown :
      input.payment_method_id.startsWith('gift_card')
      || last.get_order_details.payment_history.exists(p, p.payment_method_id == input.payment_method_id)
