company: the Harbour Hotel

facts:
  booking_ref: {type: text, label: booking reference, pattern: "HH-#####", asked_as: [booking number, reservation number]}
  rate: {type: choice, values: [flexible, saver], asked_as: [fare, kind of booking]}
  days_to_arrival:
    type: number
    label: number of days until arrival
    min: 0
    max: 60
    asked_as: [arriv, check in, check-in, how many days]
    say: I arrive in {value} days.
  doctors_note:
    type: boolean
    asked_as: [doctor, medical, illness]
    reads: {yes: the guest has a doctor's note, no: the guest has no doctor's note}
    say: {yes: I have a doctor's note., no: I have no doctor's note.}
  price: {type: number, label: price paid, min: 80, max: 900}

actions:
  find_booking: {does: Look up a booking., arguments: [booking_ref], returns: price, harmless: true}
  cancel_booking: {does: Cancel a booking., arguments: [booking_ref]}
  refund: {does: Pay money back., arguments: [amount]}
  send_voucher: {does: Send a voucher for a later stay., arguments: [amount]}

policies:
  cancellation:
    title: Cancelling a stay
    opening: I need to cancel my stay.
    steps:
      - find_booking
      - choose:
          - when: doctors_note or (rate = flexible and days_to_arrival >= 2)
            then:
              - cancel_booking
              - {do: refund, with: {amount: $price}}
          - when: days_to_arrival >= 14
            then:
              - cancel_booking
              - {do: send_voucher, with: {amount: 50}}
        otherwise:
          - refuse: It is too close to the stay to cancel.
