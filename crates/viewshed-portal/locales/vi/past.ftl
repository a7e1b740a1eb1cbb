## Who could see it then

tab-past = Ngày trước đây
past-link = Vào một ngày trước đây
past-search = Tìm tài nguyên hoặc người
past-day = Ngày
past-time = Giờ
past-time-hint = Nếu không chọn giờ, kết quả tính đến cuối ngày đó.
past-other = Tra mục khác
past-deleted = Nay đã xóa
past-removed = Nay đã bị gỡ
past-as-of = Tính đến { $time }, với tên gọi vào lúc đó.
past-audience =
    { $count ->
        [0] Khi đó không ai xem được “{ $name }”
       *[other] Khi đó { $count } người xem được “{ $name }”
    }
past-inventory =
    { $count ->
        [0] Khi đó người này không xem được gì
       *[other] Khi đó người này xem được { $count } tài nguyên
    }
past-start = Khi đó ai xem được?
past-hint-start = Hãy tìm một tài nguyên hoặc một người rồi chọn ngày. Có thể tìm cả tài nguyên đã xóa, tên cũ của tài nguyên và người đã bị gỡ.
past-unmatched = Không có gì mang tên đó
past-hint-unmatched = Hãy thử một phần của tên. Người đã bị gỡ chỉ tìm được theo tên, không theo email.
past-vague = Có quá nhiều tên khớp
past-hint-vague = Hãy nhập thêm một phần tên.
past-future = Hãy chọn thời điểm đã qua
past-hint-future = Nhật ký kiểm toán chỉ biết những gì đã xảy ra.
past-absent = Khi đó tài nguyên này không tồn tại
past-hint-absent = Nó được tạo sau đó, hoặc đã bị xóa từ trước. Hãy thử ngày khác.
cause-at-future = at nằm trong tương lai; hãy hỏi về một thời điểm đã qua
cause-at-needs-person = at cần có visible_to: hãy nêu người cần tra
