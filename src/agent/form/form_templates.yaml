booking:
  - {name: date, type: date, question: The day of the visit, required: true, min: today}
  - {name: time, type: time, question: The time of arrival, required: true}
  - {name: guests, type: integer, question: How many people are coming, required: true, min: 1}
  - {name: wishes, type: string, question: Any special wishes}
  - {name: name, type: string, question: The name to book under, required: true}
  - {name: phone, type: phone, question: A contact number, required: true, from: phone_number}
lead:
  - {name: name, type: string, question: The user's name, required: true}
  - {name: company, type: string, question: "Their company, if they speak for one"}
  - {name: interest, type: string, question: What they are looking for, required: true}
  - {name: email, type: email, question: An email address}
  - {name: phone, type: phone, question: A contact number, required: true, from: phone_number}
payment_promise:
  - {name: will_pay, type: boolean, question: Whether they agree to pay, required: true}
  - {name: payment_date, type: date, question: The day by which they will pay, required: true, min: today,
     skip_if: will_pay == false}
  - {name: amount, type: number, question: How much they will pay, required: true, min: 0.01,
     skip_if: will_pay == false}
  - {name: refusal_reason, type: string, question: Why they cannot pay, required: true, skip_if: will_pay == true}
survey:
  - {name: score, type: integer, question: "How likely they are to recommend us, from 0 to 10", required: true, min: 0,
     max: 10}
  - {name: improvement, type: string, question: What we should do better, skip_if: score >= 9}
  - {name: may_contact, type: boolean, question: Whether we may get in touch about their answers, required: true}
