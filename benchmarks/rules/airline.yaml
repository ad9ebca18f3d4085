# Rules written from the airline policy of tau-bench, to measure team rules by.
rules:
  one-certificate:
    says: Each reservation can use at most one travel certificate.
    calling: book_reservation
    only_if: input.payment_methods.filter(p, p.payment_id.startsWith('certificate')).size() <= 1
  five-passengers:
    says: Each reservation can have at most five passengers.
    calling: book_reservation
    only_if: input.passengers.size() <= 5
  basic-economy-is-fixed:
    says: Basic economy flights cannot be modified.
    calling: update_reservation_flights
    # The latest lookup may be of another reservation; `input.unknown` then leaves the call unjudged.
    only_if: >-
      last.get_reservation_details.reservation_id != input.reservation_id ? input.unknown :
      last.get_reservation_details.cabin != 'basic_economy' || input.cabin != 'basic_economy'
      || input.flights.all(f, last.get_reservation_details.flights.exists(old,
           old.flight_number == f.flight_number && old.date == f.date))
  no-bags-removed:
    says: The user can add but not remove checked bags.
    calling: update_reservation_baggages
    only_if: >-
      last.get_reservation_details.reservation_id != input.reservation_id ? input.unknown :
      input.total_baggages >= last.get_reservation_details.total_baggages
  changes-not-by-certificate:
    says: If the flights are changed, the user needs to provide one gift card or credit card for payment.
    calling: update_reservation_flights
    only_if: "!input.payment_id.startsWith('certificate')"
  read-before-cancelling:
    says: The agent must make sure the rules apply before calling the API to cancel.
    calling: cancel_reservation
    only_after: [get_reservation_details, book_reservation]
  may-cancel:
    says: >-
      Basic economy or economy flights can be cancelled only within 24 hours of booking, if the airline
      cancelled the flight, or if travel insurance is bought.
    calling: cancel_reservation
    # An upgrade or a flight's status may have changed the picture, so those calls are left unjudged.
    only_if: >-
      last.get_reservation_details.reservation_id != input.reservation_id
      || has(last.update_reservation_flights) || has(last.get_flight_status) ? input.unknown :
      last.get_reservation_details.cabin == 'business' || last.get_reservation_details.insurance == 'yes'
      || last.get_reservation_details.created_at >= '2024-05-14T15:00:00'
  payment-in-profile:
    says: All payment methods must already be in user profile for safety reasons.
    calling: [update_reservation_flights, update_reservation_baggages]
    only_if: input.payment_id in last.get_user_details.payment_methods
  same-passenger-count:
    says: The user can modify passengers but cannot modify the number of passengers.
    calling: update_reservation_passengers
    only_if: >-
      last.get_reservation_details.reservation_id != input.reservation_id ? input.unknown :
      input.passengers.size() == last.get_reservation_details.passengers.size()
